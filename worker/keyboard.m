function keyboard(varargin)
    % Hides the engine's own, which would prompt for ever in a job, and fill the disk.
    error('roost:keyboard', 'keyboard was called, but nobody can type into a job.');
end
