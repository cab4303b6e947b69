function varargout = waitforbuttonpress(varargin)
    % Hides the engine's own, which would wait for ever.
    error('roost:waitforbuttonpress', 'The code waits for a click or a key, but nobody can give one in a job.');
end
