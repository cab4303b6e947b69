function roost_dispatch()
    % Run the tasks that the wrapper hands out, each in an interpreter that no other task can have changed: in a fork
    % of this one, or in this one for as long as the code is plain. When this returns, the wrapper starts another.
    % Local functions would hide the app's, so their names begin with roost_.
    try
        mlock();
    catch  % MATLAB Compiler does not promise it
    end
    if isdeployed()
        setenv('ROOST_APP', fileparts(mfilename('fullpath')));  % the app's files are in the Runtime's cache
    end
    scratch = getenv('ROOST_SCRATCH');
    job = load([scratch '/' getenv('ROOST_JOB') '.mat']);
    app = roost_decode(job.app);
    app.folder = pwd();
    app.is_plain = app.may_be_plain && roost_is_plain(app);
    % A fork counts only the pages of Octave's libraries that it has touched itself.
    app.shared_kilobytes = (app.forks && ~app.is_plain) * max([0 str2double(roost_status('self', 'RssFile'))]);
    if ~roost_on_octave()
        roost_no_automatic_pool();
    end
    status = 0;
    while roost_wait_for_task(app, status)
        number = sscanf(roost_read([scratch '/logs/next'], 16), '%d');
        if app.forks && ~app.is_plain
            child = roost_fork();
            if child == 0
                roost_run(app, job.tasks{number + 1}, number, scratch);
                builtin('exit', 0);
            end
            status = roost_wait_for_fork(child);
        elseif ~roost_run(app, job.tasks{number + 1}, number, scratch)
            break
        end
    end
    roost_close_figures();
end

function answer = roost_wait_for_task(app, status)
    % Meanwhile the wrapper ends the last task's processes, takes its outputs and checks the folders.
    if app.forks
        builtin('fflush', 1);
        roost_write(getenv('ROOST_EVENTS'), 'w', sprintf('waiting %d\n', status));
        answer = strcmp(roost_read(getenv('ROOST_ANSWERS'), 2), sprintf('0\n'));
    else  % MATLAB's own reading of files is not meant for pipes
        request = 'echo waiting 0 $$ $PPID >"$ROOST_EVENTS" && read answer <"$ROOST_ANSWERS" && exit "$answer"';
        answer = builtin('system', request) == 0;
    end
end

function answer = roost_is_plain(app)
    % Octave's `which` loads what it finds, which no task may notice.
    names = regexp(app.other_names, '\S+', 'match');
    if app.forks
        child = roost_fork();
        if child == 0
            builtin('exit', double(~roost_all_in_app(names)));
        end
        answer = roost_wait_for_fork(child) == 0;
    else
        answer = roost_all_in_app(names);
    end
end

function roost_answer = roost_all_in_app(roost_names)
    % Whether none of these words of the code is a function from outside it. `which` would also find variables here.
    roost_app = [fileparts(mfilename('fullpath')) '/'];
    roost_answer = true;
    for roost_name = roost_names
        try
            roost_file = which(roost_name{1});
            roost_answer = strncmp(roost_file, roost_app, numel(roost_app)) || ...
                           (isempty(roost_file) && ~exist(roost_name{1}, 'builtin'));
        catch
            roost_answer = false;
        end
        if ~roost_answer
            return
        end
    end
end

function child = roost_fork()
    % Only Octave has these functions. The app may have its own of the same names.
    [child, reason] = builtin('fork');
    if child < 0
        error('roost:fork', 'Octave could not fork: %s', reason);
    end
end

function status = roost_wait_for_fork(child)
    % The status is as a shell would give it.
    ended = -1;
    while ended ~= child
        [ended, how] = builtin('waitpid', child);
    end
    if builtin('WIFSIGNALED', how)
        status = 128 + builtin('WTERMSIG', how);
    else
        status = builtin('WEXITSTATUS', how);
    end
end

function roost_close_figures()
    % A compiled app would wait for them. `close` can miss hidden handles, and a figure can refuse it.
    if isdeployed()
        delete(allchild(0));
    end
end

function roost_no_automatic_pool()
    % parfor would open a pool with a worker for each core of the machine, none of them seeded. It now runs serially.
    try
        root = settings();
        setting = root.parallel.client.pool.AutoCreate;
        setting.TemporaryValue = false;
    catch  % there is no toolbox, or it has not loaded its settings
        try
            root = feval('parallel.Settings');
            root.Pool.AutoCreate = false;
        catch failure
            if ~isempty(which('parpool'))
                fprintf(2, 'Warning: Roost could not keep parfor from opening a pool: %s\n', failure.message);
            end
        end
    end
end

function was_plain = roost_run(app, task, number, scratch)
    if ~app.forks || app.has_inputs  % cd has the folder read again, which takes Octave longer than a short task
        cd(app.folder);
    end
    roost_mark(scratch, '%d start %.3f', number, roost_now());
    roost_write('/proc/self/clear_refs', 'w', '5');  % forgets the earlier tasks' peak memory
    cpu = cputime();
    builtin('tic');  % so that a bare toc never sees another task's
    try
        roost_rewrite_lists(app.lists);
        setenv('ROOST_LABEL', roost_decode(task.label));
        setenv('ROOST_SEED', sprintf('%d', task.seed));
        if ~isempty(getenv('ROOST_THREADS'))
            maxNumCompThreads(str2double(getenv('ROOST_THREADS')));
        end
        if ~isempty(app.init)
            roost_seed(task.seed, app.has_gpu);
            feval(app.init);
            cd(app.folder);
        end
        if app.pool > 0
            roost_pool(app, task.seed, scratch, number);
        end
        roost_seed(task.seed, app.has_gpu);
        returned = roost_call(app, task);
        if ~isempty(app.returns)
            roost_save([app.folder '/returns.mat'], returned);
        end
    catch failure
        roost_record(failure, sprintf('%s/logs/%d.error', scratch, number));
    end
    fclose('all');
    was_plain = app.is_plain;
    if was_plain
        names = roost_list(app.folder);
        was_plain = ~roost_has_code(names);
    end
    if was_plain && app.forks && ~app.has_inputs
        % This spares the wrapper a process. Plain code has started none, and has made no links.
        for name = names
            [~] = builtin('rename', [app.folder '/' name{1}], sprintf('%s/tasks/%d/%s', scratch, number, name{1}));
        end
    end
    kilobytes = sscanf(roost_status('self', 'VmHWM'), '%d') + app.shared_kilobytes;
    roost_mark(scratch, '%d done %.3f %.3f %d', number, roost_now(), cputime() - cpu, kilobytes);
end

function roost_save(file, returned)
    % MATLAB leaves a variable of 2 GB out of a file of version 7, with only a warning. Octave cannot write 7.3.
    if roost_on_octave()
        save(file, '-struct', 'returned');
        return
    end
    before = warning('error', 'MATLAB:save:sizeTooBigForMATFile');
    try
        save(file, '-struct', 'returned', '-v7');
        warning(before);
    catch
        warning(before);
        save(file, '-struct', 'returned', '-v7.3');
    end
end

function names = roost_list(folder)
    if roost_on_octave()
        names = builtin('readdir', folder)';
    else
        found = dir(folder);
        names = {found.name};
    end
    names = names(~strcmp(names, '.') & ~strcmp(names, '..'));
end

function answer = roost_has_code(names)
    % Code among a task's inputs, or that it has written, is not known to be plain.
    text = ['/' sprintf('%s/', names{:})];
    text(text > 127) = '_';  % Octave's regexp refuses what is not UTF-8
    answer = ~isempty(regexp(text, '/[+@]|\.(m|p|mlx|mlapp|oct|mex\w*)/', 'once'));
end

function roost_pool(app, seed, scratch, number)
    % The pool and its storage are the task's own: jobs that share the default storage corrupt it.
    % The toolbox is reached through feval, so that mcc leaves it out of apps that have no use for it.
    places = {sprintf('serial\n')};
    if ~isempty(which('parpool'))
        pool = feval('gcp', 'nocreate');
        if isempty(pool)
            cluster = feval('parcluster', 'local');
            storage = [fileparts(fileparts(app.folder)) '/pool'];
            [~, ~] = mkdir(storage);
            cluster.JobStorageLocation = storage;
            cluster.NumWorkers = app.pool;
            pool = feval('parpool', cluster, app.pool, 'IdleTimeout', Inf);
        end
        joined = feval('parfevalOnAll', pool, @roost_join, 1, pwd(), seed, app.has_gpu);
        places = fetchOutputs(joined, 'UniformOutput', false);
    end
    asked = sprintf('asked worker %d 0 1\n', app.pool);
    roost_write(sprintf('%s/logs/%d.placement', scratch, number), 'w', [asked places{:}]);
end

function place = roost_join(folder, seed, has_gpu)
    % On each worker of the pool, which would otherwise draw the same numbers in every task.
    cd(folder);
    own = feval('getCurrentTask');
    roost_seed(mod(seed + own.ID * 2654435761, 2^32), has_gpu);
    mask = roost_status('self', 'Cpus_allowed_list');
    usable = strtok([roost_status('1', 'Cpus_allowed_list') ' ' mask]);
    host = strtok([getenv('ROOST_WORKER') ' localhost']);
    place = sprintf('ran %s %s %s %d\n', host, mask, usable, maxNumCompThreads());
end

function returned = roost_call(app, task)
    returned = struct();
    args = roost_decode(task.args);
    if app.is_script
        variables = roost_script(app.entry, roost_decode(task.variables));
        for k = 1:numel(app.returns)
            if ~isfield(variables, app.returns{k})
                error('roost:notReturned', 'The script left no variable %s, which returns names.', app.returns{k});
            end
            returned.(app.returns{k}) = variables.(app.returns{k});
        end
    elseif isempty(app.returns)
        feval(app.entry, args{:});
    else
        values = cell(size(app.returns));
        [values{:}] = feval(app.entry, args{:});
        returned = cell2struct(values, app.returns, 2);
    end
end

function roost_variables = roost_script(roost_entry, roost_variables)
    % The script runs in this workspace, and may clear it.
    roost_assign(roost_variables);
    clear('roost_variables');
    eval([roost_entry ';']);
    roost_variables = roost_capture();
end

function roost_assign(variables)
    names = fieldnames(variables);
    for k = 1:numel(names)
        assignin('caller', names{k}, variables.(names{k}));
    end
end

function variables = roost_capture()
    variables = struct();
    names = evalin('caller', 'who()');
    for k = 1:numel(names)
        variables.(names{k}) = evalin('caller', names{k});
    end
end

function roost_seed(seed, has_gpu)
    if roost_on_octave()
        % Each distribution has a generator of its own. With equal states their numbers would be correlated.
        generators = {'rand', 'randn', 'rande', 'randg', 'randp'};
        halves = [floor(seed / 65536); mod(seed, 65536)];
        for k = 1:numel(generators)
            feval(generators{k}, 'state', [halves; k]);
        end
    else
        rng('default');  % leaves the legacy generators, which rand('seed', n) chooses
        rng(seed, 'twister');
    end
    if has_gpu && ~isempty(which('gpurng')) && feval('gpuDeviceCount') > 0
        feval('gpurng', seed);
    end
end

function roost_rewrite_lists(files)
    % The lists of parents are saved anew by this engine, so that a plain load gives their text right.
    for k = 1:numel(files)
        list = roost_decode(load(['./' files{k}]));
        save(['./' files{k}], '-struct', 'list');
    end
end

function value = roost_decode(value)
    % Text travels as UTF-8 bytes, and nothing else travels as uint8.
    if isa(value, 'uint8') && isempty(value)
        value = '';
    elseif isa(value, 'uint8') && (roost_on_octave() || all(value < 128))
        value = char(value);
    elseif isa(value, 'uint8')
        value = native2unicode(value, 'UTF-8');
    elseif iscell(value)
        value = cellfun(@roost_decode, value, 'UniformOutput', false);
    elseif isstruct(value)
        value = structfun(@roost_decode, value, 'UniformOutput', false);
    end
end

function roost_record(failure, file)
    % Three parts: the innermost line of the app's own code, the identifier, and the message. The log gets the stack.
    app = [fileparts(mfilename('fullpath')) '/'];
    message = strrep(failure.message, app, '');
    fprintf(2, 'Error: %s\n', message);
    where = '';
    for k = 1:numel(failure.stack)
        frame = failure.stack(k);
        name = strrep(frame.file, app, '');
        if ~any(strcmp(name, {'', 'roost_dispatch.m', 'keyboard.m'}))
            fprintf(2, '  in %s (%s line %d)\n', frame.name, name, frame.line);
            if isempty(where) && strncmp(frame.file, app, numel(app))
                where = sprintf('%s line %d', name, frame.line);
            end
        end
    end
    roost_write(file, 'w', [where char(10) failure.identifier char(10) message]);
end

function roost_mark(scratch, pattern, varargin)
    roost_write([scratch '/logs/marks'], 'a', sprintf([pattern '\n'], varargin{:}));
end

function roost_write(file, mode, text)
    % Opened each time, since a task may close all files.
    stream = fopen(file, mode, 'n', 'UTF-8');
    if stream >= 0
        fprintf(stream, '%s', text);
        fclose(stream);
    end
end

function text = roost_read(file, most)
    text = '';
    stream = fopen(file);
    if stream >= 0
        text = fread(stream, most, 'char=>char')';
        fclose(stream);
    end
end

function value = roost_status(process, field)
    status = roost_read(['/proc/' process '/status'], 16384);
    value = char(regexp(status, [field ':\s*(\S+)'], 'tokens', 'once'));
end

function seconds = roost_now()
    if roost_on_octave()
        seconds = feval('time');
    else
        seconds = posixtime(datetime('now', 'TimeZone', 'UTC'));
    end
end

function answer = roost_on_octave()
    answer = exist('OCTAVE_VERSION', 'builtin') ~= 0;
end
