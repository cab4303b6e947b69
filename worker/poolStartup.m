function poolStartup()
    % MATLAB runs this on each worker of a new pool. It seeds a pool that a toolbox has opened without Roost.
    roost_dispatch('pool worker');
end
