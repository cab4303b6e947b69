function answer = is_generic(texts)
    % Which of these are patterns, or ends of names, that say little more than an extension: '*.m', '%s_%d.mat', '.nii'.
    plain = regexprep(roost.internal.as_ascii(texts), '%[-+0-9.]*[a-z]|\x02', '*');
    answer = roost.internal.fit(plain, '[*?]|^[._-][^./]') & ...
        ~roost.internal.fit(regexprep(plain, '(\.[A-Za-z]\w{0,4})+$', ''), '[A-Za-z]{2}|[^\x00-\x7e]');
end
