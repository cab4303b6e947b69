function text = getCommonSubmitArgs(cluster)
    % Stands in for the plugin's own function, and adds what that ignores. It runs at each submission.
    % The plugin's arguments come last, so that AdditionalSubmitArgs has the last word.
    gpus = siteProperty(cluster, 'GPUsPerNode', '\d+');
    card = siteProperty(cluster, 'GPUCard', '[\w.-]+');
    procs = siteProperty(cluster, 'ProcsPerNode', '\d+');
    qos = siteProperty(cluster, 'QoS', '[\w.-]+');
    words = {};
    if ~isempty(card)
        words{end + 1} = ['--gres=gpu:' card ':' strtok([gpus ' 1'])];
    elseif ~isempty(gpus)
        words{end + 1} = ['--gres=gpu:' gpus];
    end
    % An independent task is one process, for which Slurm would set aside the CPUs of them all.
    callers = dbstack();
    if ~isempty(procs) && ~any(strcmp({callers.name}, 'independentSubmitFcn'))
        words{end + 1} = ['--ntasks-per-node=' procs];
    end
    if ~isempty(qos)
        words{end + 1} = ['--qos=' qos];
    end
    text = strtrim(strjoin([words, {pluginSubmitArgs(cluster)}], ' '));
end
