function found = find_code(found, index, names, texts)
    % Add the user's files that these names lead to. `texts` are more code: each has its text, and the root whose
    % private functions it sees.
    % Every word counts that may be a call, since a file too many costs little. found.files has a row for each file: its
    % root, its place there, and its path. found.units has the words and the literals of each.
    queue = texts;
    [found, queue] = resolve(found, queue, index, names, '');
    k = 0;
    while k < numel(queue)
        k = k + 1;
        [unit, names] = read(queue{k}, index);
        found.units{end + 1} = unit;
        [found, queue] = resolve(found, queue, index, names, queue{k}.root);
    end
end

function [unit, names] = read(given, index)
    text = given.text;
    [code, literals] = roost.internal.lex(text);
    literals = unique(roost.internal.from_bytes(literals));
    text(text > 126) = '_';
    commands = regexp(code, '(?<=\<load |\<run |\<save |\<cd )[ ]*[\w./~-]+', 'match');
    literals = [reshape(literals, 1, []), strtrim(commands)];
    unit = struct('root', given.root, 'folder', given.folder, 'literals', {literals}, ...
                  'words', {unique(regexp(code, '[A-Za-z]\w*', 'match'))}, 'code', code, 'text', given.text);
    unit.globals = regexp(strjoin(regexp(code, '(?<=\<global )[\w \t]+', 'match'), ' '), '\w+', 'match');
    pragmas = regexp(strjoin(regexp(text, '(?<=%#function)[^\n]*', 'match'), ' '), '[\w.]+', 'match');
    locals = roost.internal.functions_in(code);
    names = [roost.internal.names_in(code), pragmas, roost.internal.named_by(unit.literals, unit.words, index)];
    names = names(~ismember(names, {locals.name}));
end

function [found, queue] = resolve(found, queue, index, names, root)
    names = reshape(unique(regexprep(names, '\..*', '')), 1, []);
    if ~isempty(root)
        items = roost.internal.entries([root '/private']);
        own = regexprep(items, roost.internal.code_ending(), '');
        for item = items(ismember(own, names) & ~strcmp(own, items))
            [found, queue] = attach(found, queue, root, ['private/' item{1}]);
        end
        names = setdiff(names, own);
    end
    names = reshape(setdiff(names, found.resolved), 1, []);
    found.resolved = [found.resolved, names];
    if exist('OCTAVE_VERSION', 'builtin')
        is_typed = cellfun(@roost.internal.kind_of, names) == 103;
        for name = names(is_typed)
            [text, origin] = roost.internal.typed_function(name{1});
            found.made(end + 1, :) = {'', [name{1} '.m'], text, origin};
            queue{end + 1} = struct('text', text, 'root', '', 'folder', fileparts(origin)); %#ok<AGROW>
        end
        found.names = [found.names, names(is_typed)];
        names = names(~is_typed);
    end
    for name = names(ismember(names, index.names(index.is_code)))
        [found, queue] = attach_named(found, queue, index, name{1});
    end
end

function [found, queue] = attach_named(found, queue, index, name)
    % The first function of that name, in all its forms, and every package and class.
    hits = find(strcmp(index.names, name) & index.is_code);
    is_file = cellfun(@(item) ~any(item(1) == '+@'), index.items(hits));
    first = index.roots(hits(find(is_file, 1)));
    for k = hits(~is_file | ismember(index.roots(hits), first))
        [root, item] = deal(index.roots{k}, index.items{k});
        package = index.packages(cellfun(@(top) strncmp(root, top, numel(top)), index.packages(:, 1)), 2);
        if ~isempty(package)
            found.packages = union(found.packages, package(1));
        elseif any(item(1) == '+@') || ~ismember(root, index.late) || strncmp(which_file(name), root, numel(root))
            for file = roost.internal.files_below(root, item)
                [found, queue] = attach(found, queue, root, file{1});
            end
            found.names = [found.names, repmat({name}, 1, item(1) ~= '+')];
        end
    end
end

function roost_file = which_file(roost_name)
    roost_file = which(roost_name);
end

function [found, queue] = attach(found, queue, root, place)
    path = [root filesep() strrep(place, '/', filesep())];
    if ~any(strcmp(found.files(:, 3), path))
        found.files(end + 1, :) = {root, place, path};
        if strcmp(place(end - 1:end), '.m')
            text = char(roost.internal.read_bytes(path, Inf));
            queue{end + 1} = struct('text', text, 'root', root, 'folder', fileparts(path));
        end
    end
end
