function [names, folders] = find_data(top, texts, may_be_parts)
    % The files and folders that these texts name, by their paths from the folder `top`.
    % If they may be parts of a name, as for sprintf or a concatenation, all that they could be a part of count.
    % `folders` are there, and have been named as the place of a file that may be yet to be written.
    [names, folders] = deal(cell(1, 0));
    if isempty(texts)
        return
    elseif ispc()
        texts = strrep(texts, '\', '/');
    end
    for each = likely(top, reshape(texts, 1, []), may_be_parts)
        text = each{1};
        steps = roost.internal.steps_of(text);
        name = strjoin(steps, '/');
        is_up = cumprod(strcmp(steps, '..')) > 0;
        above = strjoin(steps(1:end - (text(end) ~= '/')), '/');
        if ~isempty(above) && isfolder({[top '/' above]})
            folders{end + 1} = above; %#ok<AGROW>
        elseif any(is_up) && ~isscalar(steps)
            folders{end + 1} = strjoin(steps(is_up), '/'); %#ok<AGROW>
        end
        if all(cellfun(@(step) all(step == '.' | step == '*'), steps))
            continue
        elseif isfile({[top '/' name]}) || isfolder({[top '/' name]})
            names{end + 1} = name; %#ok<AGROW>
        elseif isfile({[top '/' name '.mat']})
            names{end + 1} = [name '.mat']; %#ok<AGROW>
        elseif may_be_parts || any(name == '*')
            names = [names, matches_as_a_part(top, steps)]; %#ok<AGROW>
        end
    end
    names = roost.internal.distinct(names(~strncmp(names, 'roost-', 6)));
    folders = roost.internal.distinct(folders);
end

function texts = likely(top, texts, may_be_parts)
    % A toolbox has thousands of texts, so each folder is listed once, and those go whose first name is not in it.
    fit = @roost.internal.fit;
    texts = texts(cellfun('length', texts) < 256);
    texts = texts(fit(texts, '^[^~\x00-\x1f][^\x00-\x1f]*(?![\s\S])') & ~cellfun(@roost.internal.is_absolute, texts));
    plain = lower(roost.internal.as_ascii(texts));
    [ups, ~, group] = unique(regexp(plain, '^(\.\.?(/+|$))*', 'match', 'once'));
    heads = regexprep(plain, '^(\.\.?(/+|$))+|/.*', '');
    is_likely = cellfun('isempty', heads);
    for k = 1:numel(ups)
        is_in = reshape(group == k, 1, []);
        here = lower(roost.internal.as_ascii(roost.internal.entries([top '/' ups{k}])));
        is_likely(is_in) = is_likely(is_in) | ismember(heads(is_in), [here, regexprep(here, '\.mat$', '')]);
        if may_be_parts || ~isempty(ups{k}) || any(fit(heads(is_in), '\*'))
            is_likely(find(is_in & ~cellfun('isempty', heads), 1)) = true;  % for the folder above that it names
            is_likely(is_in) = is_likely(is_in) | strncmp(heads(is_in), '.', 1);
            is_part = is_in & ~is_likely;
            is_part(is_part) = fit(heads(is_part), '[*?%]|^[_-]');
            listing = sprintf('/%s', here{:});
            patterns = regexprep(heads(is_part), {'%[-+0-9.]*[a-z]|\?|^[_-]', '([^\w*\x7f])', '\*+'}, ...
                                 {'*', '\\$1', '[^/]*'});
            is_likely(is_part) = cellfun(@(pattern) ~isempty(regexp(listing, ['/' pattern], 'once')), patterns);
        end
    end
    texts = texts(is_likely);
end

function names = matches_as_a_part(top, steps)
    % As a path's beginning if it has a folder, and as its end if it has an extension.
    steps = roost.internal.without_formats(steps);
    plain = roost.internal.as_ascii(steps);
    has_extension = ~isempty(regexp(plain{end}, '\.[A-Za-z]\w{1,4}$', 'once'));
    if isscalar(steps) && has_extension && any(steps{1}(1) == '._-')
        steps{1} = ['*' steps{1}];
    elseif ~has_extension && ~isscalar(steps) && ~any(steps{1} == '*')
        steps{end} = [steps{end} '*'];
    elseif ~has_extension && isempty(regexp(plain{1}, '^[\w\x7f]{2}.*\*', 'once'))
        steps = {};
    end
    names = cell(1, 0);
    if ~all(cellfun(@(step) all(step == '.' | step == '*'), steps))
        names = roost.internal.matches(top, steps);
    end
end
