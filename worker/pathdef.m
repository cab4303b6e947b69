function folders = pathdef()
    % Hides the engine's own, so that path(pathdef) does what restoredefaultpath does.
    task = roost_dispatch('task');
    if builtin('isempty', task) || isdeployed()
        folders = feval('path');
    else
        folders = task.path;
    end
end
