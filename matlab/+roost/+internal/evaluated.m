function [value, joined, given, calls] = evaluated(code, at, known, extra)
    % The value of the words `at` of statements_of's code: a cell of all the texts that it may be. char(1) is the code's
    % own folder, and char(2) a part that is unknown. `known` has the variables, and `extra` what else each word may be.
    % `joined` are the texts that it joins, as by fullfile, sprintf and brackets, and `given` those that it gives to
    % other functions. `calls` has a row for each call, with its word, its arguments, and their places.
    [joined, given] = deal(cell(1, 0));
    calls = cell(0, 3);
    % Each open bracket has the word that opened it, the values inside so far, and whether an operator is pending.
    [heads, items, places, commas, is_operand] = deal(0, {{}}, {[]}, 0, false);
    for k = at
        word = code.words{k};
        if any(word(end) == '([{')
            [heads(end + 1), items{end + 1}, places{end + 1}, commas(end + 1)] = deal(k, {}, [], 0); %#ok<AGROW>
            is_operand(end + 1) = false; %#ok<AGROW>
            continue
        elseif any(word(end) == ')]}') && ~isscalar(heads)
            [head, inside] = deal(heads(end), items{end});
            [value, is_join] = result_of(code.words{head}, inside, known);
            joined = [joined, value(1:end * is_join)]; %#ok<AGROW>
            compares = 'cmp|ismember|isequal|setdiff|regexp|contains|With';
            if ~is_join && isempty(regexp([code.words{heads(2:end)}], compares, 'once'))
                given = [given, inside{:}]; %#ok<AGROW>
            end
            if ~is_join && code.is_name(head) && ~isfield(known, code.bare{head})
                calls(end + 1, :) = {head, inside, places{end}}; %#ok<AGROW>
            end
            [heads, items, places] = deal(heads(1:end - 1), items(1:end - 1), places(1:end - 1));
            [commas, is_operand] = deal(commas(1:end - 1), is_operand(1:end - 1));
            if ~isempty(extra{head})
                is_passed = strcmp(extra{head}, char(4));
                value = [value, extra{head}(~is_passed), inside{1:end * any(is_passed)}];
            end
        elseif word(1) == '$'
            [head, value] = deal(k, code.names(k));
        elseif isstrprop(word(1), 'alphanum') || code.is_field(k)
            [head, value] = deal(k, [result_of(word, {}, known), extra{k}(~strcmp(extra{k}, char(4)))]);
            if any(strcmp(word, {'dir', 'ls'})) && ~isfield(known, word) && ~any(strcmp(code.words(at), '@'))
                calls(end + 1, :) = {k, {}, []}; %#ok<AGROW>
            end
        else
            commas(end) = commas(end) + (word(1) == ',');
            is_operand(end) = any(word(1) == '+-*/:^');
            continue
        end
        if code.words{head}(1) == '.' && ~isempty(items{end})  % a field of what came before
            items{end}{end} = value;
        elseif is_operand(end) && ~isempty(items{end})  % as + joins strings
            items{end}{end} = product({items{end}{end}, value}, '');
            joined = [joined, items{end}{end}(1:end * ~strcmp(code.words{k + 1}, '+'))]; %#ok<AGROW>
        else
            [items{end}{end + 1}, places{end}(end + 1)] = deal(value, commas(end) + 1);
        end
        is_operand(end) = false;
    end
    value = [cell(1, 0), items{1}{:}];
end

function [value, is_join] = result_of(head, items, known)
    name = head(1:end - (numel(head) > 1 && any(head(end) == '({')));
    is_join = any(strcmp(name, {'[', 'strcat', 'horzcat', 'append', 'fullfile', 'sprintf'})) && ~isempty(items);
    every = [cell(1, 0), items{:}];
    value = {char(2)};
    if isfield(known, name)
        [value, is_join] = deal(known.(name), false);
        is_cut = head(end) == '(' & (cellfun('isempty', value) | strcmp(value, '.'));  % as a text is shortened
        value(is_cut) = {char(2)};
    elseif is_join && strcmp(name, 'sprintf')
        value = filled(items{1}{1}, items(2:end));
    elseif is_join
        value = product(items, char('/' * ones(1, strcmp(name, 'fullfile'))));
    elseif any(strcmp(name, {'{', '(', 'char', 'string', 'which'})) && ~isempty(every)
        value = every;
    elseif ~isempty(items) && any(strcmp(name, {'strtrim', 'deblank', 'strrep', 'regexprep', 'cellstr', ...
                                                'tilde_expand', 'make_absolute_filename', 'canonicalize_file_name'}))
        value = [value, items{1}];
    elseif strcmp(name, 'fileparts') && ~isempty(every)
        value = cellfun(@folder_of, every, 'UniformOutput', false);
    elseif strcmp(name, 'getenv') && any(ismember(every, {'HOME', 'USERPROFILE'}))
        value = {'~/'};
    elseif any(strcmp(name, {'pwd', 'filesep', 'mfilename'}))
        meanings = struct('pwd', '.', 'filesep', '/', 'mfilename', [char(1) '/' char(2)]);
        value = {meanings.(name)};
    end
end

function value = filled(format, items)
    [first, last] = regexp(char(min(double(format), 126)), '%[-+ #0-9.]*[a-zA-Z]');
    [first, last] = deal([first, numel(format) + 1], [0, last]);
    pieces = repmat({{char(2)}}, 1, 2 * numel(first) - 1);
    pieces(1:2:end) = arrayfun(@(from, to) {format(from + 1:to - 1)}, last, first, 'UniformOutput', false);
    count = min(numel(items), numel(first) - 1);
    pieces(2:2:2 * count) = items(1:count);
    value = product(pieces, '');
end

function value = product(items, between)
    value = items{1};
    for item = items(2:end)
        next = item{1};
        if numel(value) * numel(next) > 64 || isempty(next)
            next = {char(2)};
        end
        [left, value] = deal(value, cell(1, 0));
        for each = next
            value = [value, cellfun(@(text) [text between each{1}], left, 'UniformOutput', false)]; %#ok<AGROW>
        end
    end
end

function folder = folder_of(path)
    slash = find(path == '/', 1, 'last');
    if isempty(path) || any(path(end) == ['.~' char(1)])
        folder = [path '/..'];
    elseif isempty(slash)
        folder = char(2);
    else
        folder = path(1:slash - 1);
    end
end
