function cluster = parcluster(profile)
    % As in MATLAB, every session of an account has the same storage unless it is changed. `site` is another cluster.
    if strcmp(profile, 'site')
        cluster = parallel.Cluster();
    else
        assert(strcmp(profile, 'local'));
        cluster = parallel.cluster.Local();
        cluster.NumWorkers = nproc();
        cluster.JobStorageLocation = '~/.matlab/local_cluster_jobs';
    end
end
