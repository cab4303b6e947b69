function varargout = yes_or_no(varargin)
    % Hides Octave's own, which would ask for ever, and fill the disk.
    error('roost:yes_or_no', 'yes_or_no was called, but nobody can type into a job.');
end
