function previous = maxNumCompThreads(wanted)
    % The count is kept in the environment, where `clear all` cannot reach it.
    single_thread = ~isempty(getenv('DOUBLE_SINGLE_THREAD'));
    previous = str2double(getenv('DOUBLE_THREADS'));
    if isnan(previous)
        previous = merge(single_thread, 1, nproc('all'));
    end
    if nargin > 0 && single_thread
        error('MATLAB:Multicore:MultithreadingDisabled', ['MATLAB has computational multithreading disabled.\n' ...
              'To enable multithreading please restart MATLAB without singleCompThread option.']);
    elseif nargin > 0 && ~strcmp(wanted, 'automatic') && ~(isnumeric(wanted) && isscalar(wanted) && wanted >= 1)
        error('MATLAB:maxNumCompThreads:badInput', 'Expected a positive number, or ''automatic''.');
    elseif nargin > 0
        setenv('DOUBLE_THREADS', num2str(wanted));
    end
end
