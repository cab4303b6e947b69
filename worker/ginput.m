function varargout = ginput(varargin)
    % Hides Octave's own, which would wait for ever. waitforbuttonpress and gtext call it.
    error('roost:ginput', 'The code waits for a click in a figure, but nobody can click in a job.');
end
