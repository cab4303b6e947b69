function varargout = restoredefaultpath()
    % Hides the engine's own, which would take the app off the path. A task's default is the path that it began with.
    task = roost_dispatch('task');
    if ~builtin('isempty', task) && ~isdeployed()
        builtin('feval', 'path', task.path);
    end
    if nargout > 0
        varargout = {task.path};
    end
end
