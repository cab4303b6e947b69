function values = merge_all()
    % It waits for the last fault, so that there is always a job to strike.
    note = attempt('merge');
    while ~exist([getenv('SHARED') '/calm'], 'file')
        pause(0.2);
    end
    parents = load('refine.mat');
    values = cellfun(@(label) load(['refine/' label '/returns.mat']).value, parents.label);
    note('right');
end
