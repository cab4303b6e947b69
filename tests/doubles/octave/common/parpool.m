function pool = parpool(cluster, workers, varargin)
    % Starts nothing. The pool is kept in the environment, where `clear all` cannot reach it.
    if nargin == 0 || ~isstruct(cluster)  % MATLAB's own choice: the shared storage, and the cores of a large node
        [cluster, workers] = deal(struct('NumWorkers', 64, 'NumThreads', 1, 'JobStorageLocation', tempdir()), 64);
    end
    assert(mod(numel(varargin), 2) == 0 && all(ismember(varargin(1:2:end), {'IdleTimeout', 'SpmdEnabled'})));
    if ~isempty(gcp('nocreate'))
        error('parallel:convenience:ConnectionOpen', 'Found an interactive session.');
    elseif workers > cluster.NumWorkers
        error('parallel:cluster:LocalProfileNumWorkersExceeded', 'Too many workers requested.');
    elseif ~isfolder(cluster.JobStorageLocation)
        error('parallel:cluster:InvalidJobStorageLocation', 'The job storage location does not exist.');
    end
    setenv('DOUBLE_POOL', jsonencode(struct('NumWorkers', workers, 'Cluster', cluster)));
    pool = gcp('nocreate');
end
