function timers = timerfindall(varargin)
    % The double has no timers.
    assert(mod(nargin, 2) == 0);
    timers = [];
end
