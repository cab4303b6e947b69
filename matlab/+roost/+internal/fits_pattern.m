function answer = fits_pattern(names, pattern)
    % Which of these names fit a pattern with * and ?. Any other mark stands for itself.
    pattern = regexprep(roost.internal.as_ascii({pattern}), {'([^\w*?\x7f])', '\*+'}, {'\\$1', '.*'});
    pattern = strrep(pattern{1}, '?', '(\x7f....(\x7f00[89ab].)*|.)');
    answer = roost.internal.fit(names, ['^' pattern '$']);
end
