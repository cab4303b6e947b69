function job = batch(cluster, work, ~, inputs, varargin)
    % The plugin really submits a job. The work is done here all the same, since there is no worker to start.
    addpath(cluster.PluginScriptsLocation);
    if any(strcmp(varargin, 'Pool'))
        id = communicatingSubmitFcn(cluster, varargin{find(strcmp(varargin, 'Pool')) + 1} + 1);
    else
        id = independentSubmitFcn(cluster);
    end
    job = double_job();
    job.ID = id;
    job.outputs = {work(inputs{:})};
end
