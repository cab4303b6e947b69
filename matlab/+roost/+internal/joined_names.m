function found = joined_names(code, handed, followed)
    % What one file does with texts, from statements_of's code. They are written as by evaluated.
    % `names` are those that it joins, and `roots` those that it keeps or gives to functions. It gives `opened` to a
    % function that takes a file, `listed` to one that lists a folder, and `entered` to cd.
    % Tops, and the texts `followed`, are followed from file to file. `handed` has those that all files hand on, under
    % keys: f_ and a field's or an option's name, n_ and that of a function or of a variable that other files see, and
    % for an argument its place as a letter from A, or z for any, _ and the function's name. found.handed has a row for
    % each that this file hands on, with its key. char(4) says that a function may return one of its arguments.
    [names, roots, opened, listed, entered] = deal(cell(1, 0));
    rows = cell(0, 2);
    extra = extra_values(code, handed);
    is_read = code.is_read;
    has_more = ~cellfun('isempty', extra);
    has_more(has_more) = cellfun(@(texts) ~all(strcmp(texts, char(4))), extra(has_more));
    is_read(code.number(has_more | (code.is_literal & ismember(code.names, followed)))) = true;
    is_followed = @(texts) are_followed(texts, followed);
    [known, scope] = deal(struct(), struct('name', '', 'outputs', {{}}, 'globals', {{}}, 'is_given', false, ...
                                           'has_parameters', false));
    k = find(is_read, 1);
    while ~isempty(k)
        at = code.values(k):code.ends(k) - 1;
        variables = {};
        if isempty(at) || numel(at) > 500
        elseif strcmp(code.words{at(1)}, 'function')
            [known, scope] = parameters(code, at, handed);
            variables = fieldnames(known);
            variables = variables(cellfun('length', struct2cell(known)) > 1);
            [scope.is_given, scope.has_parameters] = deal(~isempty(variables), ~isempty(fieldnames(known)));
        elseif strcmp(code.words{at(1)}, 'global')
            scope.globals = [scope.globals, code.bare(at)];
        else
            [value, joined, given, calls] = roost.internal.evaluated(code, at, known, extra);
            [names, roots] = deal([names, joined], [roots, given]);
            [opened, listed, entered] = with_files_of(code, calls, opened, listed, entered);
            if any(is_followed(given))
                rows = [rows; arguments_of(code, at, calls, is_followed)]; %#ok<AGROW>
            end
            if ~isempty(code.targets{k})
                roots = [roots, value]; %#ok<AGROW>
                [known, variables, more] = assigned(code, k, value, value(is_followed(value)), known, scope);
                rows = [rows; more]; %#ok<AGROW>
            end
        end
        for variable = reshape(variables, 1, [])
            is_read(code.number(strcmp(code.bare, variable{1}))) = true;
        end
        k = k + find(is_read(k + 1:end), 1);
    end
    once = @(texts) {roost.internal.distinct(texts)};
    found = struct('names', once(names), 'roots', once(roots), 'opened', once(opened), 'listed', once(listed), ...
                   'entered', once(entered), 'handed', {rows});
end

function answer = are_followed(texts, followed)
    answer = ~strncmp(texts, char(2), 1);
    if any(answer)
        answer = roost.internal.is_top(texts) | cellfun(@(text) any(strcmp(text, followed)), texts);
    end
end

function extra = extra_values(code, handed)
    % What other files may have put behind each word. A call that names an option may give its value.
    extra = repmat({{}}, size(code.words));
    keys = reshape(fieldnames(handed), 1, []);
    keys = keys(strncmp(keys, 'f_', 2) | strncmp(keys, 'n_', 2));
    for key = keys(ismember(regexprep(keys, '^..', ''), code.names))
        is_it = strcmp(code.names, key{1}(3:end));
        at = find(is_it & code.is_name);
        if key{1}(1) == 'f'
            at = find(is_it & code.is_field);
            for option = find(is_it & code.is_literal)
                before = code.starts(code.number(option)):option;
                head = before(find(code.is_name(before) & ~strcmp(code.words(before), code.bare(before)), 1, 'last'));
                is_getter = roost.internal.fit(code.bare(head), '(?i)get|opt|param|pref|conf|cfg|set|map');
                at = [at, head(is_getter)]; %#ok<AGROW>
            end
        end
        extra(at) = cellfun(@(old) [old, handed.(key{1})], extra(at), 'UniformOutput', false);
    end
end

function [known, scope] = parameters(code, at, handed)
    sign = [at(strcmp(code.words(at), '=')), at(1)];
    at = at(code.is_name(at));
    own = at(at > sign(1));
    known = struct();
    scope = struct('name', [code.names{own(1:min(end, 1))}], 'outputs', {code.bare(at(at < sign(1)))}, 'globals', {{}});
    for place = 1:numel(own) - 1
        name = code.bare{own(place + 1)};
        letters = char('A' + place - 1:max(['A' + place - 1, 'Z' * strcmp(name, 'varargin')]));
        keys = strcat(num2cell([letters 'z']), {['_' scope.name]});
        values = cellfun(@(key) handed.(key), keys(isfield(handed, keys)), 'UniformOutput', false);
        known.(name) = roost.internal.distinct([{char(2)}, values{:}]);
    end
end

function [known, variables, rows] = assigned(code, k, value, passed, known, scope)
    % A function's second output may be any of its texts, but that of fileparts is no folder.
    left = code.starts(k):code.values(k) - 2;
    variables = code.targets(k);
    if strcmp(code.words{left(1)}, '[')
        variables = code.bare(left(code.is_name(left)));
    end
    variables = variables(cellfun(@isvarname, variables));
    has_it = strcmp(variables, code.targets{k}) | ~strcmp(code.bare{code.values(k)}, 'fileparts');
    unknown = {char(2)};
    for each = 1:numel(variables)
        texts = [value(1:end * has_it(each)), unknown(1:end * ~has_it(each))];
        if isfield(known, variables{each})
            texts = [texts, known.(variables{each})]; %#ok<AGROW>
        end
        if ~isscalar(texts)
            texts = reshape(unique(texts), 1, []);
        end
        known.(variables{each}) = texts;
    end
    [variables, rows] = deal(variables(has_it & ~isempty(passed)), cell(0, 2));
    if ~isempty(passed)
        seen = variables(isempty(scope.name) | ismember(variables, scope.globals));
        fields = code.names(left(code.is_field(left) | code.is_literal(left)));
        rows = rows_of([strcat({'n_'}, seen), strcat({'f_'}, fields)], passed);
        if scope.is_given  % what one caller gives must not come back to all
            passed = {char(4)};
        elseif scope.has_parameters
            passed = passed(roost.internal.is_far(passed));
        end
        rows = [rows; rows_of(repmat({['n_' scope.name]}, 1, any(ismember(variables, scope.outputs))), passed)];
    end
end

function rows = arguments_of(code, at, calls, is_followed)
    % A method may have its object before them, and feval and its like pass theirs on.
    rows = cell(0, 2);
    others = code.names(at(code.is_literal(at) | strcmp(code.words(max(at - 1, 1)), '@')));
    for call = calls'
        [head, items, places] = call{:};
        for k = 1:numel(items)
            letter = char('A' + min(places(k), 26) - 1);
            letter(code.is_field(head)) = 'z';
            keys = {[letter '_' code.names{head}]};
            if k > 1 && isscalar(items{k - 1})
                keys{2} = ['f_' items{k - 1}{1}];
            end
            if any(strcmp(code.bare{head}, {'feval', 'cellfun', 'arrayfun'}))
                keys = [keys, strcat({'z_'}, others)]; %#ok<AGROW>
            end
            rows = [rows; rows_of(keys, items{k}(is_followed(items{k})))]; %#ok<AGROW>
        end
    end
end

function rows = rows_of(keys, texts)
    keys = keys(cellfun(@isvarname, keys));
    [key, text] = ndgrid(1:numel(keys), 1:numel(texts));
    rows = [reshape(keys(key), [], 1), reshape(texts(text), [], 1)];
end

function [opened, listed, entered] = with_files_of(code, calls, opened, listed, entered)
    for call = calls'
        [name, items] = deal(code.bare{call{1}}, call{2});
        if ~isempty(regexp(name, '^(dir|ls|glob|readdir|copyfile|movefile)$|Datastore$', 'once'))
            items = [items, {{'.'}}]; %#ok<AGROW>
            listed = [listed, items{1}]; %#ok<AGROW>
        elseif ~isempty(items) && ~any(strcmp([items{:}], 'var')) && ...
            ~isempty(regexp(name, 'read|load|open|import|zip|info$|^(isfile|isfolder|isdir|exist|addpath|cd)$', 'once'))
            opened = [opened, items{1}]; %#ok<AGROW>
            is_back = ~isempty(entered) && isequal(items{1}, {'..'});  % from where an earlier cd has led
            entered = [entered, items{1}(1:end * (strcmp(name, 'cd') && ~is_back))]; %#ok<AGROW>
        end
    end
end
