function varargout = ginput(varargin)
    % Hides the engine's own, which would wait for ever. gtext calls it.
    error('roost:ginput', 'The code waits for a click in a figure, but nobody can click in a job.');
end
