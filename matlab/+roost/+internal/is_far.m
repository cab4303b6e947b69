function answer = is_far(texts)
    % Which of the texts that are followed can only be paths. A word, a pattern, . or ~ is more often something else.
    answer = roost.internal.fit(texts, '^(\./)?\.\.|^[/\x01\x03]|^~/');
end
