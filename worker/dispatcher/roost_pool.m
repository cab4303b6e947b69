function roost_pool(app, seed, scratch, number)
    % The pool and its storage are the task's own: jobs that share the default storage corrupt it.
    % The toolbox is reached through feval, so that mcc leaves it out of apps that have no use for it.
    places = {sprintf('serial\n')};
    if ~isempty(which('parpool'))
        pool = feval('gcp', 'nocreate');
        if isempty(pool)
            cluster = feval('parcluster', 'local');
            storage = [scratch '/task/pool'];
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
