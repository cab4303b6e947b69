function double_matlab()
    try
        if exist('startup', 'file') == 2
            evalin('base', 'startup');
        end
        evalin('base', getenv('DOUBLE_STATEMENT'));
    catch failure
        fprintf(2, '{\b%s\n}\b \n', double_reword(failure));
        exit(str2double(getenv('DOUBLE_ERROR_STATUS')));
    end
end
