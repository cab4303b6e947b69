function texts = all_in_tops(listed, units)
    % Code that lists all of a top needs all of it.
    fit = @roost.internal.fit;
    texts = cell(1, 0);
    for each = listed(fit(listed, '^[./~\x03]|^\*(\.[*\x02])?$'))
        top = each{1};
        if fit({top}, '(^|/)\*(\.[*\x02])?$')
            top = [top(1:find(top == '*', 1) - 1) repmat('.', 1, top(1) == '*')];
        end
        if ~roost.internal.is_top({top})
            continue
        elseif top(1) == '/'
            texts{end + 1} = [top '/.']; %#ok<AGROW>
            continue
        elseif top(1) == char(3)
            folder = [units{sscanf(top(2:end), '%d')}.folder top(find(top == char(1), 1) + 1:end)];
        else
            folder = roost.internal.absolute(top);
        end
        names = roost.internal.entries(folder);
        ups = numel(strfind(top, '..')) * (top(1) == '.');
        steps = [repmat({''}, 1, ups + 1), roost.internal.steps_of(strrep(pwd(), filesep(), '/')), {''}];
        texts = [texts, strcat({[top '/']}, names(~strcmp(names, steps{end - ups})))]; %#ok<AGROW> not this folder again
    end
end
