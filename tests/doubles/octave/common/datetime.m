function moment = datetime(varargin)
    % Only the present, for posixtime.
    assert(isequal(varargin, {'now', 'TimeZone', 'UTC'}));
    moment.seconds = builtin('time');
end
