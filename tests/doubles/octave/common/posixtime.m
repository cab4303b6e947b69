function seconds = posixtime(moment)
    seconds = moment.seconds;
end
