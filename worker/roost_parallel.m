function roost_parallel()
    % Never called. It has mcc include what the dispatcher reaches through feval, in an app that has use for a pool.
    %#function parcluster parpool gcp parfevalOnAll getCurrentTask parallel.Settings
end
