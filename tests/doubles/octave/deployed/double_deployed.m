function double_deployed()
    double_hide_working_folder();
    try
        if ~isempty(getenv('DOUBLE_STARTUP'))
            evalin('base', 'startup');
        end
        double_call(arrayfun(@double_argument, 1:str2double(getenv('DOUBLE_COUNT')), 'UniformOutput', false));
    catch failure
        fprintf(2, '%s\n', double_report(failure));
        exit(249);
    end
    if ~isempty(allchild(0))
        fprintf('(The double waits for its figures.)\n');
        fflush(stdout);
        builtin('pause', Inf);
    end
end

function double_call(double_arguments)
    % A script runs in this workspace, and may clear it.
    feval(getenv('DOUBLE_MAIN'), double_arguments{:});
end

function value = double_argument(number)
    value = getenv(sprintf('DOUBLE_ARGUMENT_%d', number));
    if ~isempty(getenv('DOUBLE_NUMERIC'))
        value = str2double(value);
        if isnan(value)
            error('MATLAB:deployed:notNumeric', 'An argument is not a number.');
        end
    end
end
