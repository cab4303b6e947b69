function varargout = pause(varargin)
    % Hides the engine's own, which would wait for a key for ever.
    if (nargin == 0 || isequal(varargin{1}, Inf)) && strcmp(builtin('pause', 'query'), 'on')
        error('roost:pause', 'pause waits for a key, but nobody can type into a job. Remove it, or give it a time.');
    end
    [varargout{1:nargout}] = builtin('pause', varargin{:});
end
