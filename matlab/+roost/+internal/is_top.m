function answer = is_top(texts)
    % Which of these are folders of which only the parts count that code names: the current one and the code's own,
    % those above them, a home, and one at the top of a cluster.
    answer = roost.internal.fit(texts, '^(/[\w\x7f][^/*\x02]*|~|((\x03\d+)?\x01|\.\.?)(//?\.\.){0,5})/{0,2}$');
end
