function roost_dispatch()
    % Run the tasks of a job's manifest, from number ROOST_FIRST on, each as if it were the only one.
    % Local functions would hide the app's, so their names begin with roost_.
    mlock();
    if isdeployed()
        setenv('ROOST_APP', fileparts(mfilename('fullpath')));  % the app's files are in the Runtime's cache
    end
    scratch = getenv('ROOST_SCRATCH');
    job = load([scratch '/' getenv('ROOST_JOB') '.mat']);
    app = roost_decode(job.app);
    app.lodges = ~app.has_inputs && exist('roost_lodge', 'file') ~= 0;  % only Octave's builds have it
    fresh = struct('path', path(), 'warnings', warning(), 'is_deployed', isdeployed());
    first = str2double(getenv('ROOST_FIRST'));
    for number = first:numel(job.tasks) - 1
        if number > first
            roost_reset(fresh);
            divider = sprintf('\n%s %d\n', app.divider, number);  % whole, or Octave writes it in five pieces
            fprintf(1, '%s', divider);
            fprintf(2, '%s', divider);
        end
        roost_run(app, job.tasks{number + 1}, number, scratch);
    end
end

function roost_run(app, task, number, scratch)
    if app.lodges
        folder = feval('roost_lodge', 'enter', scratch, number);
    else
        folder = sprintf('%s/tasks/%d', scratch, number);
        cd(folder);
    end
    if app.has_inputs && system(sprintf('LD_LIBRARY_PATH= bash "$ROOST_WRAPPER" "$ROOST_JOB" prepare %d', number))
        roost_mark(scratch, '%d unprepared', number);
        return
    end
    roost_mark(scratch, '%d start %.3f', number, roost_now());
    roost_write('/proc/self/clear_refs', 'w', '5');  % forgets the earlier tasks' peak memory
    cpu = cputime();
    try
        roost_rewrite_lists(app.lists);
        setenv('ROOST_LABEL', roost_decode(task.label));
        setenv('ROOST_SEED', sprintf('%d', task.seed));
        if ~isempty(getenv('ROOST_THREADS'))
            maxNumCompThreads(str2double(getenv('ROOST_THREADS')));
        end
        if ~isempty(app.init)
            feval(app.init);
            cd(folder);
        end
        if app.pool > 0
            roost_pool(app.pool, task.seed, scratch, number);
        end
        roost_seed(task.seed);
        returned = roost_call(app, task);
        if ~isempty(app.returns)
            save([folder '/returns.mat'], '-struct', 'returned');
        end
    catch failure
        roost_record(failure, sprintf('%s/logs/%d.error', scratch, number));
    end
    fclose('all');
    if app.lodges
        feval('roost_lodge', 'leave', scratch, number);
    end
    roost_mark(scratch, '%d done %.3f %.3f %s', number, roost_now(), cputime() - cpu, roost_status('self', 'VmHWM'));
end

function roost_pool(workers, seed, scratch, number)
    % One pool serves the pack. Its storage is the job's own: jobs that share the default one corrupt it.
    % The toolbox is reached through feval, so that mcc leaves it out of apps that have no use for it.
    places = {sprintf('serial\n')};
    if ~isempty(which('parpool'))
        pool = feval('gcp', 'nocreate');
        if isempty(pool)
            cluster = feval('parcluster', 'local');
            [~, ~] = mkdir([scratch '/pool']);
            cluster.JobStorageLocation = [scratch '/pool'];
            cluster.NumWorkers = workers;
            pool = feval('parpool', cluster, workers, 'IdleTimeout', Inf);
        end
        joined = feval('parfevalOnAll', pool, @roost_join, 1, pwd(), seed);
        places = fetchOutputs(joined, 'UniformOutput', false);
    end
    asked = sprintf('asked worker %d 0 1\n', workers);
    roost_write(sprintf('%s/logs/%d.placement', scratch, number), 'w', [asked places{:}]);
end

function place = roost_join(folder, seed)
    % On each worker of the pool, which would otherwise draw the same numbers in every task.
    cd(folder);
    own = feval('getCurrentTask');
    roost_seed(mod(seed + own.ID * 2654435761, 2^32));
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

function roost_seed(seed)
    if roost_on_octave()
        % Each distribution has a generator of its own. With equal states their numbers would be correlated.
        generators = {'rand', 'randn', 'rande', 'randg', 'randp'};
        halves = [floor(seed / 65536); mod(seed, 65536)];
        for k = 1:numel(generators)
            feval(generators{k}, 'state', [halves; k]);
        end
    else
        rng(seed, 'twister');
    end
end

function roost_reset(fresh)
    % Undo what a task may have left for the next one.
    if ~fresh.is_deployed && ~strcmp(path(), fresh.path)
        path(fresh.path);
    end
    warning('on', 'all');
    warning(fresh.warnings);
    if ~isempty(get(0, 'Children'))
        close('all');
    end
    format();
    diary('off');
    clear('global');
    clear('functions');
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

function value = roost_status(process, field)
    value = '';
    stream = fopen(['/proc/' process '/status']);
    if stream >= 0
        status = fread(stream, 16384, 'char=>char')';
        fclose(stream);
        value = char(regexp(status, [field ':\s*(\S+)'], 'tokens', 'once'));
    end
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
