function [data, beside] = attach_data(seen, found, index, options)
    % The data that a call's code and values name, and AttachedFiles.
    % data.files has a row for each file, with its place from where a task starts, and its path. data.attached and
    % data.paths have the files and folders, and the absolute paths, of each task, after its number or 0 for all.
    % `beside` has a row for each file that code finds beside itself: its root, its place there, and its path.
    % Those of a folder that is only to be there end with a slash.
    named = cell(0, 3);  % task, top and name. With the task -1, it is a folder that is only to be there
    [beside, data.paths] = deal(cell(0, 3), {});
    of_files = ['read|load|writ|save|file|open|import|zip|store|info$|^spm_', ...
                '|^(dir|ls|glob|exist|isfolder|addpath|cd|run|source|system|unix|print)$'];
    words = roost.internal.gathered(found.units, 'words');
    if any(~cellfun('isempty', regexpi(words, of_files, 'once')))
        every = [seen{:}];
        has_top = any(roost.internal.is_top(roost.internal.gathered(every(~cellfun('isempty', every)), 'texts')));
        [of_code, of_folders, of_values] = roost.internal.named_texts(found.units, has_top);
        [named, data.paths] = deal(rows_for(0, of_code, index, true), paths_for(0, of_code));
        for each = of_folders
            beside = [beside; beside_code(each)]; %#ok<AGROW>
        end
        for column = seen
            for k = find(cellfun(@(each) ~isempty(each) && ~isempty(each.texts), column{1}))
                [task, texts] = deal(k * ~isscalar(column{1}), of_values(column{1}{k}.texts));
                named = [named; rows_for(task, texts, index, false)]; %#ok<AGROW>
                data.paths = [data.paths, paths_for(task, texts)];
            end
        end
    end
    is_bare = [named{:, 1}] < 0;
    bare = roost.internal.distinct(named(is_bare, 3));
    named = named(~is_bare, :);
    named = named(1:end * (options.get('AutoAttachFiles', true) ~= 0), :);
    [ignored.paths, ignored.patterns] = roost.internal.ignored(options);
    keeps_code = any(ismember({'addpath', 'cd', 'run', 'source', 'fileread'}, words));
    [data.files, data.folders, data.attached] = listed(named, ignored, keeps_code);
    beside = beside(~is_ignored(beside(:, 3), ignored), :);
    announce([data.files(:, 2); beside(cellfun(@(place) place(end) ~= '/', beside(:, 2)), 3)], unique(named(:, 3)));
    asked = roost.internal.attached_files(options);
    asked = reshape([num2cell(zeros(1, numel(asked))), {asked.top}, {asked.name}], [], 3);
    [files, folders, attached] = listed(asked, struct('paths', {{}}, 'patterns', {{}}), false);
    data.files = [files; data.files(~ismember(data.files(:, 1), files(:, 1)), :)];
    [data.folders, data.attached] = deal([data.folders, folders, bare], [data.attached, attached]);
end

function rows = rows_for(task, texts, index, may_be_parts)
    % load and fopen also look along the path.
    [names, folders] = roost.internal.find_data(pwd(), texts, may_be_parts);
    rows = [repmat({task, pwd()}, numel(names), 1), names'; repmat({-1, pwd()}, numel(folders), 1), folders'];
    if any(strncmp(texts, '~/', 2))
        home = roost.internal.absolute('~');
        below = cellfun(@(text) ['.' text(2:end)], texts(strncmp(texts, '~/', 2)), 'UniformOutput', false);
        [more, folders] = roost.internal.find_data(home, below, may_be_parts);
        rows = [rows; repmat({task, home}, numel(more), 1), strcat({'~/'}, more')
                repmat({-1, home}, numel(folders) + 1, 1), strcat({'~/'}, [folders'; {''}])];
    end
    is_named = ~index.is_code & ismember(index.items, [texts, strcat(texts, {'.mat'})]) & ~ismember(index.items, names);
    hits = find(is_named);
    [~, first] = unique(index.items(hits), 'first');
    for k = reshape(hits(first), 1, [])
        if isfile([index.roots{k} '/' index.items{k}])
            rows(end + 1, :) = {task, index.roots{k}, index.items{k}}; %#ok<AGROW>
        end
    end
end

function paths = paths_for(task, texts)
    % One of a single step is more often a part of a name. load adds .mat, and a bracket is no part of a pattern.
    paths = texts(strncmp(texts, '/', 1));
    paths = deblank(paths(cellfun(@(path) all(path >= 32 & path ~= 127), paths)));
    paths = roost.internal.distinct([paths, roost.internal.without_formats(paths)]);
    fits = @roost.internal.fit;
    paths = paths(fits(paths, '^/+[\w\x7f][^/*]*/.*[^/*]'));
    paths = [paths, strcat(paths(fits(paths, '/[^/.]*[^/.*]$')), {'.mat'})];
    is_pattern = fits(paths, '\*');
    paths(is_pattern) = strrep(paths(is_pattern), '[', '*');
    paths = strcat({sprintf('%d ', task)}, paths);
end

function rows = beside_code(code)
    inner = strrep(code.folder(numel(code.root) + 2:end), filesep(), '/');
    [names, folders] = roost.internal.find_data(code.folder, code.texts, true);
    [files, empty] = cellfun(@(name) roost.internal.files_below(code.folder, name), names, 'UniformOutput', false);
    places = [files{:}, strcat([cell(1, 0), folders, empty{:}], {'/'})];
    places = strcat({[inner repmat('/', 1, ~isempty(inner))]}, reshape(unique(places), [], 1));
    rows = [repmat({code.root}, size(places)), places, strcat({[code.root filesep()]}, strrep(places, '/', filesep()))];
end

function answer = is_ignored(paths, ignored)
    answer = ismember(paths, ignored.paths);
    for other = ignored.paths
        answer = answer | strncmp(paths, [other{1} filesep()], numel(other{1}) + 1);
    end
    for pattern = ignored.patterns
        names = cellfun(@(path) path(find(path == filesep(), 1, 'last') + 1:end), paths, 'UniformOutput', false);
        answer = answer | roost.internal.fits_pattern(names, pattern{1});
    end
end

function [files, folders, attached] = listed(named, ignored, keeps_code)
    [files, folders, attached] = deal(cell(0, 2), cell(1, 0), cell(1, 0));
    [~, first, same] = unique(named(:, 3));
    has_any = false(size(first));
    for k = 1:numel(first)
        [top, name] = named{first(k), 2:3};
        home = name(1:2 * strncmp(name, '~/', 2));
        [inside, empty] = roost.internal.files_below(top, name(numel(home) + 1:end));
        paths = strrep(strcat({[top '/']}, inside), '/', filesep());
        [inside, empty] = deal(strcat({home}, inside), strcat({home}, empty));
        is_data = ~roost.internal.fit(inside, roost.internal.code_ending());
        is_kept = (keeps_code | is_data) & ~is_ignored(paths, ignored);
        has_any(k) = any(is_kept);
        files = [files; reshape(inside(is_kept), [], 1), reshape(paths(is_kept), [], 1)]; %#ok<AGROW>
        is_emptied = ~has_any(k) && isfolder([top '/' name(numel(home) + 1:end)]);
        folders = [folders, empty, repmat({name}, 1, is_emptied)]; %#ok<AGROW>
    end
    for k = reshape(find(has_any(same)), 1, [])
        attached{end + 1} = sprintf('%d %s', named{k, [1 3]}); %#ok<AGROW>
    end
    [~, first] = unique(files(:, 1));
    files = files(first, :);
end

function announce(paths, names)
    megabytes = sum(cellfun(@roost.internal.size_of, paths)) / 2^20;
    shown = [strjoin(reshape(names(1:min(end, 5)), 1, []), ', '), repmat(' and more', 1, numel(names) > 5)];
    if megabytes > 1024
        error('roost:badInput', ['Expected at most 1GB in the files that the call names, found %.1fGB in %s. List ' ...
                                 'what is not needed in Ignore, or what is in AttachedFiles, with AutoAttachFiles ' ...
                                 'false. Files on the cluster are read in place, by their absolute paths.'], ...
              megabytes / 1024, shown);
    elseif ~isempty(paths) && ~isempty(names)
        fprintf('Attaching %s (%.1fMB).\n', shown, megabytes);
    end
end
