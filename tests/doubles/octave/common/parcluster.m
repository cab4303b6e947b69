function cluster = parcluster(profile)
    % As in MATLAB, every session of an account has the same storage unless it is changed.
    assert(strcmp(profile, 'local'));
    cluster = struct('NumWorkers', nproc(), 'NumThreads', 1, 'JobStorageLocation', '~/.matlab/local_cluster_jobs');
end
