function pool = parpool(cluster, workers, varargin)
    % Starts nothing. The pool is kept in the environment, where `clear all` cannot reach it.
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
