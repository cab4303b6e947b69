function roost_call(outputs, count, start, folders, varargin)
    % Make a call that comes from the prompt, and save its outputs in returns.mat.
    % There are `count` tokens: the global variables, the function or script, and its arguments. Any further words are
    % absolute paths, which are there to be tracked. The call starts in the folder `start`, among the empty `folders`.
    % roost_code stands there for the app, and then what the call writes in the app comes back too.
    top = pwd();
    values = cell(1, count);
    for k = 1:count
        try
            values{k} = roost_from_token(varargin{k}, k);
        catch failure
            error('roost:transfer', 'Its values could not be loaded. %s', failure.message);
        end
    end
    if ~isempty(start) || ~isempty(folders)
        for folder = [{['./' start]}, reshape(folders, 1, [])]
            [~] = mkdir(roost_path_of(folder{1}, top));
        end
    end
    if any(strcmp(folders, 'roost_home'))  % it has what the call names in the home of the client
        home = getenv('HOME');
        restoring = onCleanup(@() setenv('HOME', home));
        setenv('HOME', [top '/roost_home']);
    end
    before.with_app = any(strcmp(folders, 'roost_code'));
    before.files = roost_files_in(top, before.with_app);
    if isstruct(values{1})
        roost_set_globals(values{1});
    end
    if ~isempty(start)
        cd(start);
    end
    if isstruct(values{2})
        roost_run_script(values{2}, top, start, before);
        return
    end
    returned = cell(1, outputs);
    [returned{1:outputs}] = values{2}(values{3:end});
    values = [];  %#ok<NASGU> it may be large
    variables = struct();
    for k = 1:numel(returned)
        variables.(sprintf('out%d', k)) = returned{k};
    end
    roost_take_files(top, start, before);
    roost_deliver(variables, top);
end

function value = roost_from_token(token, place)
    if strcmp(token, 'text=')
        value = '';
    elseif strncmp(token, 'text=', 5)
        value = token(6:end);
    elseif strncmp(token, 'utf8=', 5)
        value = native2unicode(uint8(sscanf(token(6:end), '%2x')'), 'UTF-8');
    elseif strncmp(token, 'code=', 5)
        value = roost_evaluated(token(6:end));
    elseif strncmp(token, 'file=', 5)
        loaded = roost_load_values(sprintf('%s/roost_value_%d.mat', pwd(), place));
        value = loaded.value;
    elseif strncmp(token, 'mat=', 4)
        file = [tempname() '.mat'];
        stream = fopen(file, 'w');
        fwrite(stream, [double(sprintf('%-116s', 'MATLAB 5.0 MAT-file')), sscanf(token(5:end), '%2x')']);
        fclose(stream);
        loaded = roost_load_values(file);
        value = loaded.value;
    else
        value = sscanf(token, '%f');
    end
end

function roost_handle = roost_evaluated(roost_code)
    roost_handle = eval(roost_code);
end

function roost_set_globals(roost_values)
    for roost_name = reshape(fieldnames(roost_values), 1, [])
        eval(sprintf('global %s; %s = roost_values.(roost_name{1});', roost_name{1}, roost_name{1}));
    end
end

function roost_run_script(script, top, start, before)
    % It runs in the base workspace, as at a prompt. Its variables are saved also if it ends with exit.
    evalin('base', 'clear ans');
    for name = reshape(fieldnames(script.workspace), 1, [])
        assignin('base', name{1}, script.workspace.(name{1}));
    end
    script.workspace = [];
    ending = onCleanup(@() roost_deliver_workspace(top, start, before));
    evalin('base', script.code);
end

function roost_deliver_workspace(top, start, before)
    % A script leaves all kinds of things behind, and one that cannot be saved must not cost the others.
    names = reshape(evalin('base', 'who'), 1, []);
    left = struct();
    for name = names
        left.(name{1}) = evalin('base', name{1});
    end
    roost_take_files(top, start, before);
    try
        roost_deliver(struct('out1', left), top);
    catch
        for name = names
            try
                roost_save_values([top '/returns.mat'], struct('value', {{left.(name{1})}}));
            catch
                left = rmfield(left, name{1});
            end
        end
        roost_deliver(struct('out1', left, 'left_out', {setdiff(names, fieldnames(left))}), top);
    end
end

function roost_take_files(top, start, before)
    % At the prompt the files that it has written would be there, so they travel back too.
    after = roost_files_in(top, before.with_app);
    if ~isempty(after)
        fclose('all');
        written = setdiff(after, before.files);
        is_link = strncmp(written, 'l', 1);
        for entry = [written(is_link), written(~is_link)]  % while the links still lead somewhere
            name = entry{1}(find(entry{1} == '/', 1) + 1:end);
            [source, target] = deal(roost_path_of(name, top), [top '/returns.files/' roost_place_of(name, start)]);
            [~] = mkdir(fileparts(target));
            if entry{1}(1) == 'l'
                roost_copy_link(source, target);
            else
                roost_move(source, target);
            end
        end
    end
    if ~isempty(start)
        cd(top);
    end
end

function path = roost_path_of(name, top)
    path = [top '/' name];
    if strncmp([name '/'], 'roost_code/', 11)
        path = [getenv('ROOST_APP') name(11:end)];
    end
end

function place = roost_place_of(name, start)
    % From the start, with roost_up for each step up.
    place = name;
    if ~isempty(start) && ~any(strncmp(name, {'roost_home/', 'roost_code/'}, 11))
        levels = 1 + sum(start == '/');
        while levels > 0 && strncmp(place, 'roost_start/', 12)
            [place, levels] = deal(place(13:end), levels - 1);
        end
        place = [repmat('roost_up/', 1, levels) place];
    end
end

function roost_deliver(variables, top)
    try
        roost_save_values([top '/returns.mat'], variables);
    catch failure
        error('roost:transfer', 'Its outputs could not be saved. %s', failure.message);
    end
end

function roost_copy_link(source, target)
    % A link to one of the task's own files is copied. Any other may lead to a whole study, so its path is written.
    setenv('ROOST_LINK', source);
    setenv('ROOST_COPY', target);
    script = ['real=$(readlink -f "$ROOST_LINK"); for own in "$ROOST_WORK" "$ROOST_APP" "${TMPDIR:-$ROOST_WORK}"; ' ...
              'do case $real in "$(readlink -f "$own")"/*) [ ! -f "$real" ] || exec cp "$real" "$ROOST_COPY";; ' ...
              'esac; done; readlink "$ROOST_LINK" >"$ROOST_COPY.link"'];
    if builtin('system', script) ~= 0
        error('roost:transfer', 'The link %s could not be copied.', source);
    end
end

function roost_move(source, target)
    if exist('OCTAVE_VERSION', 'builtin')  % its movefile takes the name for a pattern
        builtin('rename', source, target);
    else
        movefile(source, target, 'f');
    end
end

function entries = roost_files_in(folder, with_app)
    % Each as its type, inode, size and time of change, a slash, and its name. No engine gives the time finely enough.
    entries = {};
    if exist('OCTAVE_VERSION', 'builtin')
        count = numel(builtin('readdir', folder));
    else
        count = numel(dir(folder));
    end
    if count > 2 || with_app
        list = tempname();
        how = ' \( -type f -o -type l \) -printf ''%y%i %s %T@/';
        of_app = repmat(['; find "$ROOST_APP/"' how 'roost_code/%P\0'''], 1, with_app);
        builtin('system', ['(find "$ROOST_WORK/"' how '%P\0''' of_app ') >''' list '''']);
        stream = fopen(list);
        text = char(fread(stream, [1 Inf], '*uint8'));
        fclose(stream);
        if ~exist('OCTAVE_VERSION', 'builtin') && any(text > 127)
            text = native2unicode(uint8(text), 'UTF-8');
        end
        if ~isempty(text)
            entries = mat2cell(text(text ~= 0), 1, diff([0, find(text == 0)]) - 1);
        end
    end
end
