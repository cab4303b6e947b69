function varargout = pause(varargin)
    % Hides the engine's own, which would wait for a key for ever.
    is_endless = nargin == 0 || (builtin('isnumeric', varargin{1}) && builtin('any', varargin{1}(:) > 1e300));
    if is_endless && builtin('strcmp', builtin('pause', 'query'), 'on')
        error('roost:pause', 'pause waits for a key, but nobody can type into a job. Remove it, or give it a time.');
    end
    [varargout{1:nargout}] = builtin('pause', varargin{:});
end
