function text = describe(value)
    % The class, the size and the exact contents of a value. Text is given as UTF-8 bytes.
    if ischar(value)
        text = ['char ' sprintf('%02x', uint8(value))];
        return
    elseif iscell(value)
        parts = cellfun(@describe, value, 'UniformOutput', false);
    elseif isstruct(value)
        parts = cellfun(@(name) [name '=' describe(value.(name))], fieldnames(value)', 'UniformOutput', false);
    else
        parts = arrayfun(@(number) sprintf('%.17g', number), double(value(:)'), 'UniformOutput', false);
    end
    text = sprintf('%s %dx%d (%s)', class(value), size(value, 1), size(value, 2), strjoin(parts, '; '));
end
