function varargout = waitfor(varargin)
    % Hides the engine's own, which would wait for ever for a figure to be closed or changed. uiwait calls it.
    is_endless = nargin > 0 && isscalar(varargin{1}) && ishghandle(varargin{1}) && ~any(strcmpi(varargin, 'timeout'));
    if is_endless && nargin > 2
        is_endless = ~isequal(get(varargin{1}, varargin{2}), varargin{3});
    end
    if is_endless && ~isempty(which('timerfindall'))  % a timer may end the wait, as for uiwait with a time
        is_endless = isempty(timerfindall('Running', 'on'));
    end
    if is_endless
        error('roost:waitfor', 'The code waits for a figure or a dialog, but nobody can click in a job.');
    end
    [varargout{1:nargout}] = builtin('waitfor', varargin{:});
end
