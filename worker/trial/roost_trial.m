function roost_trial()
    % The app of the jobs that qualify a worker. With a global variable, they isolate their task as most apps need.
    global roost_trial_state
end
