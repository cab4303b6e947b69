function id = submit(cluster, workers, common)
    % As in MathWorks' plugin, the arguments go unquoted to a shell.
    form = 'sbatch --parsable --hold --chdir=/ --wrap=true --ntasks=%d --cpus-per-task=%d %s 2>&1';
    [status, printed] = system(sprintf(form, workers, cluster.NumThreads, common));
    assert(status == 0, printed);
    id = char(regexp(printed, '(\d+)\s*$', 'tokens', 'once'));
end
