function texts = pairs(left, right)
    % Each of the left texts, followed by each of the right.
    texts = cell(1, 0);
    if ~isempty(left) && ~isempty(right)
        [first, second] = ndgrid(1:numel(left), 1:numel(right));
        texts = strcat(reshape(left(first), 1, []), reshape(right(second), 1, []));
    end
end
