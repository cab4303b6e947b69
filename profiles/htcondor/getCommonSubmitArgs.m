function text = getCommonSubmitArgs(cluster)
    % Stands in for the plugin's own function, and adds what that ignores. It runs at each submission.
    % The plugin makes a line of each word, so none may hold a space. Its own come last, and have the last word.
    gpus = siteProperty(cluster, 'GPUsPerNode', '\d+');
    card = siteProperty(cluster, 'GPUCard', '[\w.-]+');
    words = {sprintf('request_cpus=%d', cluster.NumThreads)};
    if ~isempty([gpus card])
        words{end + 1} = ['request_gpus=' strtok([gpus ' 1'])];
    end
    if ~isempty(card)
        words{end + 1} = ['require_gpus=regexp("' card '",DeviceName,"i")'];
    end
    for name = {'ProcsPerNode', 'QoS'}
        if ~isempty(siteProperty(cluster, name{1}, '.*'))
            warning('roost:ignored', 'HTCondor cannot honour AdditionalProperties.%s.', name{1});
        end
    end
    text = strtrim(strjoin([words, {pluginSubmitArgs(cluster)}], ' '));
end
