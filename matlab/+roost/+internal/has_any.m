function answer = has_any(structs, field, texts)
    % Which of a cell of structs have any of these texts in this field.
    counts = cumsum([0, ismember(roost.internal.gathered(structs, field), texts)]);
    answer = diff(counts(cumsum([1, cellfun(@(each) numel(each.(field)), structs)]))) > 0;
end
