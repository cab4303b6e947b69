function toolbox = toolbox_texts(units, found)
    % What counts of a toolbox's literals, and of what followed_names has found in it.
    % `names` are for find_data. A word such as 'data', or a generic pattern, is among them only where it is used as a
    % path. `files` are the literals that look like files, and `suffixes` what it may put after a name.
    % companions(TEXTS) are the files in the current folder that it may derive from the user's texts.
    fit = @roost.internal.fit;
    literals = roost.internal.distinct(strrep(roost.internal.gathered(units, 'literals'), filesep(), '/'));
    here = roost.internal.entries(pwd());
    is_generic = roost.internal.is_generic(literals);
    is_chance = ~fit(literals, '[./]') & (ismember(literals, here) | ismember(strcat(literals, {'.mat'}), here));
    names = roost.internal.distinct([found.names]);
    opened = [cell(1, 0), found.opened];
    is_folder = ~fit(opened, '[./]') & cellfun(@(name) isfolder({name}), opened);  % and so not what is opened
    opened(is_folder) = strcat(opened(is_folder), {'.mat'});
    names = [names(fit(names, '/|\.[A-Za-z]\w{0,4}$')), opened, found.entered];
    is_vague = roost.internal.is_generic(names) & ~fit(names, '^(/|~|(\./+)*\.\./|\x03)|\*');
    listed = [cell(1, 0), found.listed];
    is_unknown = roost.internal.is_generic(listed) & fit(listed, '^(\./+)*\x02[^/]*$');
    toolbox.names = [literals(~is_generic & ~is_chance), names(~is_vague), listed(~is_unknown)];
    handed = vertcat(cell(0, 2), found.handed);
    if any(fit(handed(:, 2), '^\./*$'))
        toolbox.names = [toolbox.names, below_any_folder([names, listed], units)];
    end
    is_file = fit(literals, '^[\w*/-]*\.[A-Za-z]\w{0,4}$');
    [toolbox.files, toolbox.suffixes] = deal(literals(is_file & ~is_generic), literals(is_file & ~fit(literals, '/')));
    extension_of = @(texts) regexp(roost.internal.as_ascii(texts), '\.\w+$', 'match', 'once');
    here = here(ismember(extension_of(here), setdiff(extension_of(literals(is_generic)), {'', '.m'})));
    toolbox.names = [toolbox.names, here(fit(here, '^[\d_-]+\.'))];  % which it may name by a number alone
    plain = roost.internal.as_ascii(here);
    toolbox.companions = @(texts) companions(texts, here, plain);
end

function names = below_any_folder(names, units)
    % The toolbox hands on the current folder, so what it puts after a folder may lie there, unless it has that itself.
    names = cellfun(@(name) name(3:end), names(roost.internal.fit(names, '^\x02/[^\x02/]')), 'UniformOutput', false);
    roots = roost.internal.distinct(cellfun(@(unit) unit.root, units, 'UniformOutput', false));
    own = cellfun(@roost.internal.entries, roots, 'UniformOutput', false);
    firsts = regexprep(roost.internal.as_ascii(names), '/.*', '');
    names = names(~ismember(firsts, roost.internal.as_ascii([cell(1, 0), own{:}])));
end

function names = companions(texts, names, plain)
    % For 's1.img', 's1.hdr' and 's1_mask.nii', but not 's10.hdr'. With three letters or more, also after a prefix.
    is_one = false(size(names));
    if ~isempty(names)
        stems = regexprep(roost.internal.as_ascii(texts), '^\./|\.[A-Za-z]\w{0,4}(,\d+)?$', '');
        for stem = reshape(stems(roost.internal.fit(stems, '^[^/\x00-\x1f]{1,200}$')), 1, [])
            pattern = regexprep(stem{1}, '([^\w\x7f])', '\\$1');
            if numel(stem{1}) < 3
                pattern = ['^' pattern '[._-]']; %#ok<AGROW>
            else
                pattern = [pattern '(?!(?<=[A-Za-z])[A-Za-z]|(?<=\d)\d).*\.']; %#ok<AGROW>
            end
            is_one = is_one | ~cellfun('isempty', regexp(plain, pattern, 'once'));
        end
    end
    names = names(is_one);
end
