function varargout = input(varargin)
    % Hides the engine's own, so that it fails alike on every engine.
    error('roost:input', 'input was called, but nobody can type into a job. Make the answer a parameter.');
end
