function roostValidateProfile(seconds)
    % Make the profile, and have one worker of the cluster add two numbers. Any failure is an error.
    names = configCluster();
    job = batch(parcluster(names{1}), @plus, 1, {20, 22}, 'CurrentFolder', '.', 'AutoAddClientPath', false);
    cleanup = onCleanup(@() delete(job));
    if ~wait(job, 'finished', seconds)
        error('roost:validation', 'Expected the trial job to end within %d seconds, found it %s.', seconds, job.State);
    end
    answer = fetchOutputs(job);
    if ~isequal(answer, {42})
        error('roost:validation', 'Expected 42 from the trial job, found another answer.');
    end
end
