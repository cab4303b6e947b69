function exit(varargin)
    % Hides the engine's own, so that a script which ends with it still returns its variables.
    task = roost_dispatch('task');
    if ~builtin('isempty', task)
        task.before_exit(varargin{:});
    end
    builtin('exit', varargin{:});
end
