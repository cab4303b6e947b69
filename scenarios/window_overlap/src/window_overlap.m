function window_overlap(n_text)
    % Count the places that the windows 1..i and 1..j share, for all i and j up to n.
    % n arrives as text, as in a compiled program. result.mat gets n and overlap.
    if nargin < 1 || ~ischar(n_text)
        error('window_overlap:badSize', 'n must be given as text, such as ''64''.');
    end
    n = str2double(n_text);
    if ~all(isstrprop(n_text, 'digit')) || ~(n >= 7 && n <= 1024)
        error('window_overlap:badSize', 'n must be an integer from 7 to 1024, but it is ''%s''.', n_text);
    end

    windows = tril(ones(n));
    overlap = windows * windows';
    save('result.mat', 'n', 'overlap', '-v7');
end
