function varargout = roost_parpool(varargin)
    % Stands for each call of parpool in the app's copy of the code, so that the pool is sized and seeded.
    task = roost_dispatch('task');
    if isempty(task)  % in a `build` before mcc
        pool = feval('parpool', varargin{:});
    else
        pool = task.parpool(varargin);
    end
    varargout(1:nargout) = {pool};
end
