function edges = find_edges(movie_file, numbers)
    % Sobel's filter, on the frames with these numbers.
    film = load(movie_file);
    sobel = [1 0 -1; 2 0 -2; 1 0 -1];
    edges = false(size(film.frames, 1) - 2, size(film.frames, 2) - 2, numel(numbers));
    for k = 1:numel(numbers)
        frame = double(film.frames(:, :, numbers(k)));
        edges(:, :, k) = conv2(frame, sobel, 'valid').^2 + conv2(frame, sobel', 'valid').^2 > 100000;
    end
end
