function future = parfevalOnAll(pool, work, ~, varargin)
    % Each worker takes its turn in this process, with the cluster's threads.
    threads = getenv('DOUBLE_THREADS');
    setenv('DOUBLE_THREADS', num2str(pool.Cluster.NumThreads));
    future.outputs = cell(pool.NumWorkers, 1);
    for k = 1:pool.NumWorkers
        setenv('DOUBLE_WORKER', num2str(k));
        future.outputs{k} = work(varargin{:});
    end
    unsetenv('DOUBLE_WORKER');
    setenv('DOUBLE_THREADS', threads);
end
