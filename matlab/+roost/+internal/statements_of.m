function code = statements_of(text)
    % Code as words, in which a literal is $, a dot within a name is _, and a name includes the bracket after it.
    % For each word, `bare` lacks that bracket, and `names` has a literal's text or what follows a name's last dot.
    % A statement runs from `starts` to `ends`, with its value from `values`, and sets its `targets`.
    % `is_read` are those that may bear on a path, since reading all would take long.
    [lexed, texts, first, last] = roost.internal.lex(text);
    lexed(lexed == '$') = ' ';
    [lexed(first), lexed(last)] = deal('$', ' ');
    lexed = regexprep(lexed, '\<(fullfile|fileparts|mfilename|sprintf|strcat|getenv|num2str|pwd|filesep) +\(', '$1(');
    blanks = regexp(lexed, '(?<=\w)(?<!\<if|\<elseif|\<for|\<while|\<case|\<switch) \(');
    rows = cumsum(ismember(lexed, '[{') - ismember(lexed, ']}'));  % in which a blank parts two values
    lexed(blanks(rows(blanks) == 0)) = [];
    words = regexp([lexed ';'], '[A-Za-z]\w*(\.\w+)*[({]?|\d[\w.]*|\.\w+[({]?|[=~!<>]=|[^ \t\r'']', 'match');
    bare = regexprep(words, '[({]$', '');
    names = regexprep(bare, '.*\.', '');
    is_field = ~strcmp(names, bare);
    is_name = ~cellfun('isempty', regexp(words, '^[A-Za-z]', 'once'));
    words(is_name) = regexprep(strrep(words(is_name), '.', '_'), '^(\w{60})\w+', '$1');  % so each can name a field
    bare(is_name) = regexprep(words(is_name), '[({]$', '');
    is_literal = strcmp(words, '$');
    names(is_literal) = texts;
    finals = cellfun(@(word) word(end), words);
    depth = cumsum(ismember(finals, '([{') - ismember(finals, ')]}'));
    is_end = depth <= 0 & ismember(finals, [',;' newline()]);
    ends = [find(is_end(1:end - 1)), numel(words)];
    [starts, values] = deal([1, ends(1:end - 1) + 1]);
    number = cumsum([1, is_end(1:end - 1)]);
    targets = repmat({''}, size(ends));
    signs = find(strcmp(words, '=') & depth == 0);
    for at = signs(~strcmp(words(starts(number(signs))), 'function'))
        from = starts(number(at));
        from = from + any(strcmp(words{from}, {'for', 'parfor', 'else', 'try', '['}));
        [targets{number(at)}, values(number(at))] = deal(bare{from}, at + 1);
    end
    is_path = ismember(bare, {'fullfile', 'filesep', 'pwd', 'mfilename', 'getenv', 'function', 'global', ...
                              'dir', 'ls', 'glob', 'readdir', 'cd'});
    is_path(is_literal) = roost.internal.fit(texts, '/|^\.\.|^[~.]$|\.[A-Za-z]\w{0,4}$');
    is_read = ismember(1:numel(ends), number(is_path));
    paths = targets(is_read & ~cellfun('isempty', targets));
    is_read(number(ismember(bare, paths) & depth > 0)) = true;
    is_read = is_read | ismember(targets, setdiff(bare(is_read(number)), {''}));
    code = struct('words', {words}, 'bare', {bare}, 'names', {names}, 'is_name', is_name, 'is_field', is_field, ...
                  'is_literal', is_literal, 'number', number, 'starts', starts, 'values', values, 'ends', ends, ...
                  'targets', {targets}, 'is_read', is_read);
end
