function [found, is_loose] = followed_names(units, is_first, followed, is_toolbox)
    % joined_names for each unit, with what the units hand each other. Only those are read that are `is_first`, or to
    % which something is handed. A unit's folder is char(3), its number among the units, and char(1).
    % found.handed has only the texts that begin in the unit.
    % In tangled code a text would reach every file, which takes minutes. So after its first step, one that is seldom a
    % path stops once 200kB more have been read. A word that is followed no further counts as listed. If a top still
    % goes on after 2MB, all are read, and `is_loose` is set.
    found = repmat(roost.internal.joined_names(roost.internal.statements_of(''), struct(), {}), size(units));
    [codes, units] = deal(cell(size(units)), cellfun(@with_names, units, 'UniformOutput', false));
    followed = cellfun(@(text) char(roost.internal.utf8(text)), followed, 'UniformOutput', false);
    is_kept = keeping(units);
    [handed, is_due, bytes, is_loose] = deal(struct(), is_first, 0, false);
    while any(is_due)
        rows = cell(0, 2);
        for k = find(is_due)
            if isempty(codes{k})
                codes{k} = roost.internal.statements_of(units{k}.text);
            end
            first = found(k).handed;
            found(k) = roost.internal.joined_names(codes{k}, handed, followed);
            more = found(k).handed;
            if is_toolbox(k) && numel(units{k}.code) > 5000  % all its texts count in its folder, which would get far
                more = more(~roost.internal.fit(more(:, 2), '^\x01/*$'), :);
            end
            more(:, 2) = numbered(more(:, 2), k);
            found(k).handed = [first; more(bytes == 0 & (strncmp(more(:, 1), 'f_', 2) | is_kept(more)), :)];
            units{k}.called = regexprep(more(:, 1), '^..', '');
            rows = [rows; more]; %#ok<AGROW>
            goes_on = is_kept(more);
            lost = more((goes_on & bytes > 2e5) | (~goes_on & strncmp(more(:, 1), 'f_', 2)), 2)';
            found(k).listed = [found(k).listed, lost(ismember(lost, followed))];
        end
        rows = rows(is_kept(rows), :);
        if bytes == 0
            tops = unique(rows(roost.internal.is_far(rows(:, 2)), 2));
        elseif bytes > 2e5
            begins = @(text) any(cellfun(@(top) strncmp(text, top, numel(top)), tops));
            rows = rows(cellfun(begins, rows(:, 2)) | (strcmp(rows(:, 2), char(4)) & ~isempty(tops)), :);
        end
        [handed, is_due] = with_rows(handed, rows, units);
        bytes = bytes + sum(cellfun(@(unit) numel(unit.code), units(is_due)));
        if is_loose || (bytes > 2e6 && ~isempty(tops))
            [handed, is_due, is_loose] = deal(struct(), cellfun('isempty', codes), true);
        end
    end
    for k = find(~cellfun('isempty', codes))
        found(k) = as_texts(found(k), units{k}, k);
    end
end

function unit = with_names(unit)
    unit.defined = regexprep(regexp(unit.code, '\<function\>[^(\n]*\w', 'match'), '.*\W', '');
    unit.fields = regexp(unit.code, '(?<=\.)[A-Za-z]\w*', 'match');
    unit.called = {};
end

function is_kept = keeping(units)
    % Which rows may bear on a path. An argument does if its function is among the units. A word does only in a field
    % that is used in a path or whose name says so, and the current folder only in one that is listed.
    code = cellfun(@(unit) unit.code, units, 'UniformOutput', false);
    code = sprintf('%s\n', code{:});
    lines = @(calls) strjoin([{''}, regexp(code, ['(?<![\w.])(' calls ') *\([^\n;]*'], 'match')], newline());
    fields = @(calls) strcat({'f_'}, setdiff(regexp(lines(calls), '(?<=\.)[A-Za-z]\w*', 'match'), {'name'}));
    [in_paths, listed] = deal(fields('fullfile|dir|ls|glob|cd|load'), fields('dir|ls|glob|readdir'));
    copies = regexp(code, '(\w+) *= *[\w.(){}]*\.(\w+) *[;\r\n]', 'tokens');
    copies = vertcat(cell(0, 2), copies{:});
    is_listed = ismember(copies(:, 1), regexp(lines('dir|ls|glob|readdir'), '\w+', 'match'));
    listed = [listed, strcat({'f_'}, copies(is_listed & ~strcmp(copies(:, 2), 'name'), 2)')];  % by way of a variable
    defined = unique(roost.internal.gathered(units, 'defined'));
    defined = defined(cellfun(@(name) exist(name, 'builtin') == 0, defined));  % not a class's own size or get
    fit = @roost.internal.fit;
    of_fields = @(keys, texts) roost.internal.is_far(texts) | ismember(keys, listed) | ...
        (~fit(texts, '^\./*$') & (ismember(keys, in_paths) | fit(keys, '(?i)dir|path|root|folder|file|pattern')));
    is_kept = @(rows) strncmp(rows(:, 1), 'n_', 2) | ...
        (strncmp(rows(:, 1), 'f_', 2) & of_fields(rows(:, 1), rows(:, 2))) | ...
        (fit(rows(:, 1), '^[A-Zz]') & ismember(regexprep(rows(:, 1), '^..', ''), defined));
end

function [handed, is_due] = with_rows(handed, rows, units)
    % `is_due` are the units that may take what is new.
    is_new = false(size(rows, 1), 1);
    for k = 1:size(rows, 1)
        [key, text] = rows{k, :};
        if ~isfield(handed, key)
            handed.(key) = {};
        end
        is_new(k) = ~any(strcmp(handed.(key), text));
        handed.(key)(end + 1:end + is_new(k)) = {text};
    end
    rows = rows(is_new, :);
    [names, is_back] = deal(regexprep(rows(:, 1), '^..', ''), strcmp(rows(:, 2), char(4)));
    is = @(kind) roost.internal.fit(rows(:, 1), kind) & ~is_back;
    has = @(field, is_in) roost.internal.has_any(units, field, names(is_in));
    is_due = has('words', is('^n')) | has('fields', is('^f')) | has('literals', is('^f')) | has('called', is_back) | ...
        has('defined', is('^[A-Zz]'));
end

function found = as_texts(found, unit, number)
    % With the names in commands, such as `load atlas`.
    command = @(name) strtrim(regexp(unit.code, ['(?<=\<' name ' )[ ]*[\w./~-]+'], 'match'));
    found.entered = [found.entered, command('cd')];
    found.roots = [found.roots, command('cd')];
    found.opened = [found.opened, command('cd'), command('load')];
    for field = {'names', 'roots', 'opened', 'listed', 'entered'}
        texts = roost.internal.from_bytes(found.(field{1}));
        found.(field{1}) = numbered(strrep(texts, filesep(), '/'), number);
    end
end

function texts = numbered(texts, number)
    is_here = strncmp(texts, char(1), 1);
    texts(is_here) = strcat({sprintf('%c%d', 3, number)}, texts(is_here));
end
