function answer = fit(texts, pattern)
    % Which of these texts have a match of a regular expression, in which \x7f begins any char that is not ASCII.
    answer = ~cellfun('isempty', regexp(roost.internal.as_ascii(texts), pattern, 'once'));
end
