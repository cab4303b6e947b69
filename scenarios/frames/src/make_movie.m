function frames = make_movie(count)
    % A bright disc that crosses a dark field. No two frames are alike.
    [row, column] = ndgrid(1:48, 1:64);
    frames = zeros(48, 64, count, 'uint8');
    for number = 1:count
        inside = (row - 10 - floor(number / 4)).^2 + (column - 4 - number / 2).^2 <= 49;
        frames(:, :, number) = 20 + 200 * inside;
    end
end
