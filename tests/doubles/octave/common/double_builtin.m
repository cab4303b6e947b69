function call = double_builtin(name, words)
    % The text of a call of Octave's own function, for evalin.
    words = regexprep(words, {'''', '\n'}, {'''''', ''' char(10) '''});
    call = sprintf('builtin(''%s''%s)', name, sprintf(repmat(', [''%s'']', size(words)), words{:}));
end
