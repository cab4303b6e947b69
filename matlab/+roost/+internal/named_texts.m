function [of_code, of_folders, of_values] = named_texts(units, has_top)
    % The texts that may name files, with * for what is unknown. of_code has those of all the code. of_folders has, for
    % each folder whose code asks where it is, its root and the texts from there. of_values(TEXTS) adds to the texts in
    % a value what the code may make of them. `has_top` says whether a value is a top.
    % In the user's own code every text counts, and each beginning is tried with each end. Among a toolbox's thousands
    % some would name the user's other files by chance, so there a text counts only as far as it can be followed.
    [fit, distinct] = deal(@roost.internal.fit, @roost.internal.distinct);
    [~, ~, group] = unique(cellfun(@(unit) unit.root, units, 'UniformOutput', false));
    counts = reshape(accumarray(group(:), 1), 1, []);
    is_own = counts(group(:)') <= 40 | cellfun(@(unit) any(strcmp(unit.root, {'', pwd()})), units);
    [found, is_loose] = roost.internal.texts_in_use(units, is_own, has_top);
    literals = @(is_in) distinct(strrep(roost.internal.gathered(units(is_in), 'literals'), filesep(), '/'));
    all_of = @(is_in, field) distinct([found(is_in).(field)]);
    is_any = true(size(units));
    own = [literals(is_own), all_of(is_own, 'names')];
    toolbox = roost.internal.toolbox_texts(units(~is_own), found(~is_own));
    ends = ends_of(own, units(is_own));
    ends.suffixes = distinct([ends.suffixes, toolbox.suffixes]);
    theirs = ends_of(all_of(~is_own, 'names'), {});

    % The tops that may have got anywhere, and the folders in which relative names may be used.
    lists = any(fit(all_of(is_any, 'listed'), '^\x02/*(\*(\.\*)?)?$'));
    handed = @(is_in) texts_in(vertcat(cell(0, 2), found(is_in).handed));
    loose = handed(is_any & is_loose);
    loose = [loose(roost.internal.is_far(loose)), intersect(handed(is_own & any(~is_own)), {'.', './'})];
    entered = all_of(is_any, 'entered');
    entered = strcat(entered(roost.internal.is_top(entered)), {'/'});
    [used, listed] = deal([all_of(is_any, 'opened'), all_of(is_any, 'listed')], all_of(is_any, 'listed'));
    is_plain = fit(used, '^(?![/~\x02\x03]).*[./*]') & (~roost.internal.is_generic(used) | fit(used, '\*'));
    used = [used, roost.internal.pairs(entered, used(is_plain))];
    listed = [listed, roost.internal.pairs(entered, listed(fit(listed, '^[.*]')))];
    if ~any(fit([own, all_of(is_own, 'roots')], '^~'))  % a toolbox lists a home only to browse it
        listed = listed(~strncmp(listed, '~', 1));
    end
    stems = all_of(~is_own, 'roots');
    texts = [own, toolbox.names, toolbox.companions(own), strcat({'.'}, ends.below), ...
             used(fit(used, '^(/|~|(\./)*\.\.|\x03)')), roost.internal.pairs(loose, [ends.below, theirs.below]), ...
             with_ends(starred([all_of(is_own, 'roots'), stems(fit(stems, '^/+[^/]+/.'))]), ends), ...
             after_heads(units, found), ...
             roost.internal.all_in_tops([listed, loose(lists & ~roost.internal.is_far(loose))], units)];
    texts = starred(texts(~strncmp(texts, char(2), 1)));
    of_code = texts(~strncmp(texts, char(3), 1));

    ends.below = [ends.below, theirs.below, strcat({'/'}, toolbox.files)];
    ends.heads = heads_of(all_of(is_any, 'names'));
    of_values = @(texts) [texts, with_ends(texts, ends), toolbox.companions(texts), ...
                          roost.internal.all_in_tops(texts(1:end * lists), {})];

    of_folders = struct('root', {}, 'folder', {}, 'texts', {});
    folders = cellfun(@(unit) unit.folder, units, 'UniformOutput', false);
    asks = cellfun(@(unit) ~isempty(unit.root) && any(strcmp(unit.words, 'mfilename')), units);
    for folder = distinct(folders(asks))
        % Literals count too, since the folder may reach them by a way that cannot be followed.
        is_in = strcmp(folders, folder{1}) & asks;
        there = literals(is_in | (~is_own & any(is_in & ~is_own)));
        above = theirs.below(strncmp(theirs.below, '/../', 4) & any(is_in & ~is_own));
        there = [there(~strncmp(there, '..', 2)), strcat({'.'}, above)];
        for k = find(is_in)
            mark = sprintf('%c%d%c', 3, k, 1);
            there = [there, strrep(texts(strncmp(texts, mark, numel(mark))), mark, '.')]; %#ok<AGROW>
        end
        of_folders(end + 1) = struct('root', units{find(is_in, 1)}.root, 'folder', folder, ...
                                     'texts', {distinct(there)}); %#ok<AGROW>
    end
end

function ends = ends_of(texts, units)
    % What the code may put after a folder or a name that it is given.
    fit = @roost.internal.fit;
    tails = cellfun(@(text) text(2:end), texts(strncmp(texts, char(2), 1)), 'UniformOutput', false);
    if any(strcmp(roost.internal.gathered(units, 'words'), 'cd'))
        tails = [tails, strcat({'/'}, roost.internal.gathered(units, 'literals'))];
    end
    tails = starred(tails);
    ends = struct('below', {tails(fit(tails, '^/.*\w'))}, 'heads', {{}}, ...
                  'suffixes', {tails(fit(tails, '^[^/ ]*\.[A-Za-z]\w{0,4}$'))});
end

function heads = heads_of(texts)
    % What it may put before a name.
    heads = texts(roost.internal.fit(texts, '^(/[^/\x02]+|~|(\./)*\.\.(/\.\.)*)/+\x02$'));
    heads = cellfun(@(head) head(1:end - 1), heads, 'UniformOutput', false);
end

function made = with_ends(texts, ends)
    % A folder that is named goes whole, unless it is a top. A file's companions differ from it in their extension.
    fit = @roost.internal.fit;
    tops = texts(roost.internal.is_top(texts));
    starts = texts(fit(texts, '^[^\x03].*/[^/.*]+$'));
    files = texts(fit(texts, '^[^\x03*][^*]*/[^/.*][^/*]*\.[A-Za-z]\w{0,4}(,\d+)?$'));
    files = cellfun(@(file) file(1:find(file == '.', 1, 'last') - 1), files, 'UniformOutput', false);
    [suffixes, extensions] = deal(ends.suffixes, ends.suffixes(strncmp(ends.suffixes, '.', 1)));
    if numel(suffixes) > 8
        [suffixes, extensions] = deal({'*.*'}, {'.*'});
    end
    pairs = @roost.internal.pairs;
    made = [strcat(tops, {'/'}), pairs(tops, ends.below), pairs(starts, suffixes), pairs(files, extensions), ...
            pairs(ends.heads, texts(fit(texts, '^[^/~]')))];
end

function texts = after_heads(units, found)
    % A function that puts a top before a name, with the texts in its calls.
    texts = cell(1, 0);
    for k = find(~cellfun('isempty', {found.names}))
        heads = heads_of(found(k).names);
        if ~isempty(heads)
            defined = roost.internal.functions_in(units{k}.code);
            calls = ['\<(' strjoin([{'\?'}, {defined.name}], '|') ') *\([^\n;]*'];
            for unit = units(roost.internal.has_any(units, 'words', {defined.name}))
                [first, last] = regexp(unit{1}.code, calls);
                lines = arrayfun(@(from, to) unit{1}.text(from:to), first, last, 'UniformOutput', false);
                [~, given] = roost.internal.lex(sprintf('%s\n', '', lines{:}));
                given = roost.internal.from_bytes(given);
                texts = [texts, roost.internal.pairs(heads, given(roost.internal.fit(given, '^[^/~]')))]; %#ok<AGROW>
            end
        end
    end
end

function texts = texts_in(rows)
    texts = roost.internal.distinct(rows(:, 2));
end

function texts = starred(texts)
    texts = roost.internal.distinct(strrep(texts, char(2), '*'));
end
